// In a library of its own, so that the linker takes it only for an executable that has no main().
#include <cugate/assertions.hpp>

int main(int argc, char** argv) { return cugate::run_all_tests(argc, argv); }
