# cugate_add_kernel_checks(<target> BASELINES <dir>)
#
# Registers the test <target>.kernels with CTest under the label "perf". It compares the machine code in the library or
# executable <target> with its baselines, and needs no GPU.
function(cugate_add_kernel_checks checked)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASELINES" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_BASELINES OR NOT TARGET "${checked}")
    message(FATAL_ERROR "Write cugate_add_kernel_checks(${checked} BASELINES <dir>), after the target is defined")
  endif()
  get_target_property(aliased ${checked} ALIASED_TARGET)
  if(aliased)
    set(checked ${aliased})
  endif()
  get_target_property(type ${checked} TYPE)
  get_target_property(imported ${checked} IMPORTED)
  if(imported OR NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
    message(FATAL_ERROR "This build makes no library or executable of ${checked}; check the target that links it")
  endif()

  # Where they are missing, the test looks on PATH, and then says how to get them.
  get_filename_component(beside_nvcc "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  foreach(tool cuobjdump nvdisasm)
    find_program(_cugate_${tool} ${tool} HINTS "${beside_nvcc}" ${CUDAToolkit_BIN_DIR})
    mark_as_advanced(_cugate_${tool})
    set(${tool} ${tool})
    if(_cugate_${tool})
      set(${tool} "${_cugate_${tool}}")
    endif()
  endforeach()

  get_filename_component(baselines "${arg_BASELINES}" ABSOLUTE)
  set(target "${checked}.kernels")  # the target may have perf tests too
  set(labels perf)
  _cugate_add_to_ctest(ctest_kernels.cmake.in)
  add_dependencies(${checked} cugate::tool)

  set(compiler "${CMAKE_CUDA_COMPILER_VERSION}")
  if(NOT compiler)
    set(compiler unknown)
  endif()
  set_property(TARGET cugate_manifest APPEND PROPERTY targets ${checked})
  set_property(TARGET cugate_manifest APPEND_STRING PROPERTY kernel_lines
    "${checked}\n$<TARGET_FILE:${checked}>\n${baselines}\n${compiler}\n${cuobjdump}\n${nvdisasm}\n")
endfunction()
