if(NOT TARGET GTest::gtest_main)
  find_package(GTest 1.12 REQUIRED)
endif()
include(GoogleTest)

add_subdirectory(unit)
if(CUGATE_CUDA)
  add_subdirectory(gpu)
endif()
