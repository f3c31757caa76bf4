add_executable(own_main main.cpp $<TARGET_OBJECTS:cases>)
target_link_libraries(own_main PRIVATE GTest::gtest)
