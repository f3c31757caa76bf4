#include "core/model/route.hpp"

#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr std::array<const char*, 5> crossing_names = {"pinned", "pageable", "prefetched", "faulted", "mapped"};

}  // namespace

std::string route::name() const {
  return formatted("{}_{}_{}K", crossing_names.at(static_cast<std::size_t>(by)), to_device ? "in" : "out", bytes >> 10);
}

route route_of(crossing by, bool to_device, double bytes) {
  route nearest{by, to_device, route::sizes.front()};
  for (const auto size : route::sizes) {
    if (4 * bytes > static_cast<double>(size)) nearest.bytes = size;
  }
  return nearest;
}

const std::vector<route>& all_routes() {
  static const auto all = [] {
    std::vector<route> routes;
    for (const auto by : crossings) {
      for (const auto bytes : route::sizes) {
        for (const bool to_device : {true, false}) routes.push_back({by, to_device, bytes});
      }
    }
    return routes;
  }();
  return all;
}

}  // namespace cugate::core
