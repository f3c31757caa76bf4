# The engine, which the tool and every test executable link. Boost and JSON are headers and stay inside it.
_cugate_sources(sources src/support src/core/* src/io/* src/present src/drive/*)
add_library(cugate_engine STATIC ${sources})
_cugate_own_target(cugate_engine)
_cugate_compile_by_folder(cugate_engine)
_cugate_optimise_lightly(cugate_engine)
set_target_properties(cugate_engine PROPERTIES EXPORT_NAME detail_engine)
target_link_libraries(cugate_engine
  PRIVATE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads
    ${CMAKE_DL_LIBS})
set(collector_folder "${CMAKE_INSTALL_FULL_LIBDIR}/cugate")
cmake_path(RELATIVE_PATH collector_folder BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}")
set_source_files_properties(src/drive/sources/collector_trace.cpp PROPERTIES
  COMPILE_DEFINITIONS CUGATE_COLLECTOR_FOLDER="${collector_folder}")

function(_cugate_public_library name)
  add_library(cugate_${name} STATIC ${ARGN})
  add_library(cugate::${name} ALIAS cugate_${name})
  _cugate_own_target(cugate_${name})
  _cugate_compile_by_folder(cugate_${name})
  set_target_properties(cugate_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(cugate_${name} PUBLIC cxx_std_17)
  target_include_directories(cugate_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

_cugate_public_library(detail_main src/front/main/main.cpp)

_cugate_sources(sources src/front/api src/measure/backend src/measure/sampling src/measure/gpu src/measure/host
  src/front/roles src/front/googletest)
_cugate_public_library(host ${sources})
target_link_libraries(cugate_host PRIVATE cugate_engine $<BUILD_INTERFACE:Boost::headers> Threads::Threads)
# Its references must take the same time in every build.
set_source_files_properties(src/measure/gpu/host_machine.cpp PROPERTIES COMPILE_OPTIONS -O2)

if(CUGATE_CUDA)
  _cugate_sources(sources src/measure/cuda src/measure/cuda/*)
  _cugate_public_library(cuda ${sources})
  target_compile_features(cugate_cuda PUBLIC cuda_std_17)
  target_include_directories(cugate_cuda SYSTEM PRIVATE "${CUGATE_CUPTI_INCLUDE_DIR}")
  # The runtime itself is left to the executable, whose CUDA_RUNTIME_LIBRARY says whether it is static or shared.
  target_link_libraries(cugate_cuda
    PUBLIC cugate_host CUDA::toolkit
    PRIVATE cugate_engine $<BUILD_INTERFACE:Boost::headers> ${CMAKE_DL_LIBS})
  # Each library's NVTX looks for this in the executable.
  target_link_options(cugate_cuda INTERFACE $<HOST_LINK:LINKER:--export-dynamic-symbol=InitializeInjectionNvtx2>)
  file(REAL_PATH "${CUGATE_CUPTI_LIBRARY}" cupti)
  set_source_files_properties(src/measure/cuda/profiling/cupti_library.cpp PROPERTIES COMPILE_DEFINITIONS CUGATE_CUPTI_LIBRARY="${cupti}")
  set_source_files_properties(src/measure/cuda/profiling/sanitizer_library.cpp PROPERTIES
    COMPILE_DEFINITIONS CUGATE_SANITIZER_FOLDER="${CUDAToolkit_BIN_DIR}/../compute-sanitizer")
  # The code that is patched into a kernel's loads and stores, which the library holds as data.
  set(patch "${CMAKE_CURRENT_SOURCE_DIR}/src/measure/cuda/profiling/patch")
  set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/accesses.fatbin")
  add_custom_command(OUTPUT "${fatbin}" DEPENDS "${patch}/accesses.cu" "${patch}/tally.hpp" VERBATIM COMMAND_EXPAND_LISTS
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
      -std=c++17 -arch=all-major -Wno-deprecated-gpu-targets --compile-as-tools-patch --fatbin "${patch}/accesses.cu" -o "${fatbin}")
  target_sources(cugate_cuda PRIVATE "${fatbin}")
  set_source_files_properties(src/measure/cuda/profiling/patched_accesses.cpp PROPERTIES
    COMPILE_DEFINITIONS CUGATE_PATCH_FATBIN="${fatbin}" OBJECT_DEPENDS "${fatbin}")
  # For the lines of host calls. GCC brings it on Debian and Ubuntu, and a copy is installed, so that users need none.
  find_library(CUGATE_BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  list(TRANSFORM CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES APPEND /include OUTPUT_VARIABLE compiler_headers)
  find_file(CUGATE_BACKTRACE_HEADER backtrace.h HINTS ${compiler_headers})
  mark_as_advanced(CUGATE_BACKTRACE_LIBRARY CUGATE_BACKTRACE_HEADER)
  if(CUGATE_BACKTRACE_LIBRARY AND CUGATE_BACKTRACE_HEADER)
    set_source_files_properties(src/measure/cuda/profiling/host_frames.cpp PROPERTIES
      COMPILE_DEFINITIONS CUGATE_BACKTRACE_HEADER="${CUGATE_BACKTRACE_HEADER}")
    target_link_libraries(cugate_cuda PRIVATE $<BUILD_INTERFACE:${CUGATE_BACKTRACE_LIBRARY}>
      $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/cugate/libbacktrace.a>)
    if(PROJECT_IS_TOP_LEVEL)
      file(REAL_PATH "${CUGATE_BACKTRACE_LIBRARY}" archive)
      install(FILES "${archive}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cugate" RENAME libbacktrace.a)
    endif()
  else()
    message(STATUS "cugate: libbacktrace was not found, so a failure will not say where the host makes a call")
  endif()
  # PTX too, so that an installed cugate runs on GPUs that its builder did not think of.
  target_compile_options(cugate_cuda PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--generate-code=arch=compute_75,code=compute_75>)

  # What the tool loads into another harness's program. It has no CUDA runtime, and hides its own symbols from the program.
  set(sources injected/collector.cpp activity_record.cpp attachment.cpp cupti_library.cpp driver_calls.cpp
    host_frames.cpp host_log.cpp host_stacks.cpp launch_log.cpp module_log.cpp nvtx_injection.cpp stack_sampler.cpp)
  list(TRANSFORM sources PREPEND src/measure/cuda/profiling/)
  add_library(cugate_collector MODULE ${sources})
  _cugate_own_target(cugate_collector)
  target_include_directories(cugate_collector PRIVATE include)
  target_include_directories(cugate_collector SYSTEM PRIVATE "${CUGATE_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(cugate_collector PRIVATE cugate_engine Boost::headers)
  if(CUGATE_BACKTRACE_LIBRARY AND CUGATE_BACKTRACE_HEADER)
    target_link_libraries(cugate_collector PRIVATE ${CUGATE_BACKTRACE_LIBRARY})
  endif()
  target_link_options(cugate_collector PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
  set_target_properties(cugate_collector PROPERTIES
    CXX_VISIBILITY_PRESET hidden DEBUG_POSTFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
