# Settings for cugate's own code. None of them reaches a user's target.
function(_cugate_own_target target)
  target_compile_features(${target} PRIVATE cxx_std_17)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE "${cugate_SOURCE_DIR}/framework/src")
  # The headers without FMT_HEADER_ONLY, which support/text.cpp alone defines.
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>")
  if(CUGATE_WERROR)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
endfunction()

# The C++ and CUDA sources of some folders.
function(_cugate_sources variable)
  set(patterns "")
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns "${folder}/*.cpp" "${folder}/*.cu")
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Compiles the C++ files of each folder as one, which takes a third of the time: most of it goes to the same headers and
# templates. Names in anonymous namespaces must so differ within a folder. -DCMAKE_UNITY_BUILD=OFF suits editing.
function(_cugate_compile_by_folder target)
  if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    get_filename_component(folder "${folder}" ABSOLUTE)
    get_filename_component(folder "${folder}" NAME)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# For code that never runs while something is timed. Optimising it further takes half as long again to compile.
function(_cugate_optimise_lightly target)
  foreach(config Release RelWithDebInfo)
    string(TOUPPER ${config} upper)
    if(CMAKE_CXX_FLAGS_${upper} MATCHES "-O[23]")
      target_compile_options(${target} PRIVATE $<$<CONFIG:${config}>:-O1>)
    endif()
  endforeach()
endfunction()
