// What cugate_add_perf_tests would generate, with the working directory as the project.
#include <cugate/assertions.hpp>
#include <cugate/detail/googletest.hpp>
#include <filesystem>

int cugate::run_all_tests(int argc, char** argv) {
  const auto here = std::filesystem::current_path();
  return detail::run_with_googletest(
      {"subject", here / "baselines", here, here, "", "cugate", &detail::cuda_services()}, argc, argv);
}
