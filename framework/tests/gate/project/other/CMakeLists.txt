cugate_add_perf_tests(other HOST SOURCES main.cpp $<TARGET_OBJECTS:plans> BASELINES ../baselines)
