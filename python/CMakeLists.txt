find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED HINTS "${nanobind_folder}")

# The package is put together in the build tree too, so that PYTHONPATH=<build>/python pytest -p cugate.plugin uses it.
set(package "${CMAKE_CURRENT_BINARY_DIR}/cugate")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cugate" cugate/*.py)
foreach(file IN LISTS files)
  configure_file(cugate/${file} "${package}/${file}" COPYONLY)
endforeach()

_cugate_sources(sources ../framework/src/front/python)
nanobind_add_module(cugate_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
_cugate_own_target(cugate_python)
_cugate_compile_by_folder(cugate_python)
_cugate_optimise_lightly(cugate_python)
set_target_properties(cugate_python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>")
target_link_libraries(cugate_python PRIVATE cugate_host cugate_engine)
if(CUGATE_CUDA)
  target_link_libraries(cugate_python PRIVATE cugate_cuda CUDA::cudart_static)
  target_compile_definitions(cugate_python PRIVATE CUGATE_WITH_CUDA)
  # Where pip puts NVIDIA's CUPTI, for a process in which PyTorch has not loaded it.
  set_target_properties(cugate_python PROPERTIES
    INSTALL_RPATH "$ORIGIN/../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib;$ORIGIN/../nvidia/cuda_cupti/lib")
endif()

if(SKBUILD)
  install(TARGETS cugate_python LIBRARY DESTINATION "${SKBUILD_PLATLIB_DIR}/cugate")
endif()
