#include "gtest/listing.hpp"

#include "gtest/test_identity.hpp"
#include "workers/results_folder.hpp"
#include "workers/worker.hpp"

namespace cugate::core {

inventory own_inventory(const detail::target_info& target, const std::vector<detail::test_info>& tests) {
  inventory listed;
  listed.executable = own_executable();
  listed.target = target.name;
  listed.baselines = target.baselines;
  listed.results = results_in(target.build);
  listed.source = target.source;
  listed.needs_gpu = target.gpu != nullptr;
  for (const auto& test : tests) {
    if (!is_disabled(test)) listed.tests.push_back(identify(target.name, test));
  }
  return listed;
}

}  // namespace cugate::core
