#include "runner/gpu_slot.hpp"

#include <cstdlib>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {

void use_assigned_gpu(const settings& given) {
  const auto& assigned = given.gpu_assignment;
  if (!assigned || !starts_with(*assigned, "id:")) return;
  auto id = assigned->substr(3, assigned->find(',') - 3);
  if (const auto& visible = given.visible_gpus) {
    const auto devices = split(*visible, ',');
    const double index = parse_number(id).value_or(-1);
    if (!(index >= 0 && index < static_cast<double>(devices.size()))) {
      throw input_error(
          formatted("CTest assigned GPU {}, which is no index into CUDA_VISIBLE_DEVICES={}", id, *visible));
    }
    id = devices[static_cast<std::size_t>(index)];
  }
  setenv("CUDA_VISIBLE_DEVICES", id.c_str(), 1);
  unsetenv(assignment_variable);  // confirming runs inherit the narrowed list, and must not index it again
}

std::unique_ptr<file_lock> lock_gpu(const std::string& uuid, const settings& given) {
  if (given.locked_gpu == uuid) return nullptr;
  auto lock = std::make_unique<file_lock>(given.lock_folder / formatted("cugate-gpu-{}.lock", uuid), "the GPU",
                                          std::chrono::hours(1));
  setenv(lock_variable, uuid.c_str(), 1);
  return lock;
}

}  // namespace cugate::core
