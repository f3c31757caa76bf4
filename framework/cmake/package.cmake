# The installed package, and an archive of it. Nothing in it names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cugate")

install(DIRECTORY framework/include/ TYPE INCLUDE)
install(TARGETS cugate_engine cugate_host cugate_detail_main cugate_tool EXPORT cugate-host)
install(EXPORT cugate-host NAMESPACE cugate:: DESTINATION "${package_dir}" FILE host_targets.cmake)
if(CUGATE_CUDA)
  install(TARGETS cugate_cuda EXPORT cugate-cuda)
  install(EXPORT cugate-cuda NAMESPACE cugate:: DESTINATION "${package_dir}" FILE cuda_targets.cmake)
  install(TARGETS cugate_collector LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/cugate")
endif()

configure_file(framework/cmake/cugateConfig.cmake.in package/cugateConfig.cmake @ONLY)
write_basic_package_version_file(package/cugateConfigVersion.cmake COMPATIBILITY SameMajorVersion)
file(GLOB functions CONFIGURE_DEPENDS framework/cmake/cugate_*.cmake framework/cmake/*.in)
list(FILTER functions EXCLUDE REGEX "Config[^/]*$")
install(FILES
  "${PROJECT_BINARY_DIR}/package/cugateConfig.cmake"
  "${PROJECT_BINARY_DIR}/package/cugateConfigVersion.cmake"
  ${functions}
  DESTINATION "${package_dir}")

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
if(CUGATE_CUDA)
  string(APPEND CPACK_SYSTEM_NAME "-cuda${CUDAToolkit_VERSION_MAJOR}")
endif()
include(CPack)
