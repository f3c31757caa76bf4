#include "gtest/gpu_slot.hpp"

#include <cstdlib>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"
#include "workers/worker.hpp"

namespace cugate::core {

void use_assigned_gpu() {
  constexpr const char* assignment = "CTEST_RESOURCE_GROUP_0_GPUS";  // id:0,slots:1
  const auto assigned = variable(assignment);
  if (!assigned || !starts_with(*assigned, "id:")) return;
  auto id = assigned->substr(3, assigned->find(',') - 3);
  if (const auto visible = variable("CUDA_VISIBLE_DEVICES")) {
    const auto devices = split(*visible, ',');
    const double index = parse_number(id).value_or(-1);
    if (!(index >= 0 && index < static_cast<double>(devices.size()))) {
      throw input_error(
          formatted("CTest assigned GPU {}, which is no index into CUDA_VISIBLE_DEVICES={}", id, *visible));
    }
    id = devices[static_cast<std::size_t>(index)];
  }
  setenv("CUDA_VISIBLE_DEVICES", id.c_str(), 1);
  unsetenv(assignment);  // confirming runs inherit the narrowed list, and must not index it again
}

std::unique_ptr<file_lock> lock_gpu(const std::string& uuid) {
  if (variable(lock_variable) == uuid) return nullptr;
  // Not TMPDIR, which differs between the very jobs that must exclude each other.
  const fs::path folder = variable("CUGATE_LOCK_DIR").value_or("/tmp");
  auto lock =
      std::make_unique<file_lock>(folder / formatted("cugate-gpu-{}.lock", uuid), "the GPU", std::chrono::hours(1));
  setenv(lock_variable, uuid.c_str(), 1);
  return lock;
}

}  // namespace cugate::core
