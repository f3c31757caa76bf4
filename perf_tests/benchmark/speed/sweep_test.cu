// Cold copies of POINTS sizes, or of those among them that ONLY lists. The points that PLANTED lists copy twice.
#include <cstdlib>
#include <cugate/cugate.cuh>
#include <memory>
#include <string>
#include <vector>

#include "kernels/kernels.hpp"

namespace {

constexpr std::size_t most_floats = 44 * kernels::MiB;

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

bool is_listed(std::int64_t point, const std::string& list) {
  return (',' + list + ',').find(',' + std::to_string(point) + ',') != std::string::npos;
}

std::int64_t point_count() { return std::stol(setting("POINTS", "1000")); }

std::vector<std::int64_t> points() {
  const auto only = setting("ONLY", "");
  std::vector<std::int64_t> chosen;
  for (std::int64_t point = 1; point <= point_count(); ++point) {
    if (only.empty() || is_listed(point, only)) chosen.push_back(point);
  }
  return chosen;
}

// The points share their buffers, so that what a point costs is cugate's doing.
class Sweep : public cugate::sweep_test {
 public:
  static void SetUpTestSuite() {
    buffer = std::make_unique<thrust::device_vector<float>>(cugate::random_vector<float>(2 * most_floats));
  }
  static void TearDownTestSuite() { buffer.reset(); }

  static inline std::unique_ptr<thrust::device_vector<float>> buffer;
};

TEST_P(Sweep, Copy) {
  const auto floats_per_point = most_floats / static_cast<std::size_t>(point_count()) / 4 * 4;
  const auto point = GetParam().integer("point");
  const auto count = static_cast<std::size_t>(point) * floats_per_point;
  const bool planted = is_listed(point, setting("PLANTED", ""));
  float* const in = cugate::raw(*buffer);

  EXPECT_NO_REGRESSION(cugate::cold([&](cugate::launch& on) {
    for (int copies = planted ? 2 : 1; copies > 0; --copies) kernels::copy(in, in + most_floats, count, on.stream());
  }));
}

INSTANTIATE_SWEEP(Sweep, cugate::integers("point", points()));

}  // namespace
