#include "drive/supervisor/gpu_access.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {

std::optional<std::string> assigned_gpu(const settings& given) {
  const auto& assigned = given.gpu_assignment;
  if (!assigned || !starts_with(*assigned, "id:")) return std::nullopt;
  return assigned->substr(3, assigned->find(',') - 3);
}

std::string only_visible(const std::string& gpu, const settings& given) {
  if (!given.visible_gpus) return gpu;
  if (given.visible_gpus->empty()) return "";  // that hides every GPU, assigned or not
  const auto devices = split(*given.visible_gpus, ',');
  const double index = parse_number(gpu).value_or(-1);
  if (!(index >= 0 && index < static_cast<double>(devices.size()))) {
    throw input_error(
        formatted("CTest assigned GPU {}, which is no index into CUDA_VISIBLE_DEVICES={}", gpu, *given.visible_gpus));
  }
  return devices[static_cast<std::size_t>(index)];
}

std::unique_ptr<file_lock> wait_for_gpu(const std::string& card, const settings& given) {
  if (given.locked_gpu == card) return nullptr;
  return std::make_unique<file_lock>(given.lock_folder / formatted("cugate-gpu-{}.lock", card), "the GPU",
                                     std::chrono::hours(1));
}

gpu_identity identify_gpu(int index) {
  constexpr int multiprocessor_count = 16;  // CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
  int device = 0;
  std::array<char, 256> name{};
  std::array<char, 16> uuid{};
  int multiprocessors = 0;
  call_driver("cuInit", 0U);
  call_driver("cuDeviceGet", &device, index);
  call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
  call_driver("cuDeviceGetUuid_v2", uuid.data(), device);
  call_driver("cuDeviceGetAttribute", &multiprocessors, multiprocessor_count, device);
  return {name.data(), fingerprint({uuid.data(), uuid.size()}), multiprocessors, device};
}

void hold_gpu_driver() {
  try {
    call_driver("cuInit", 0U);
  } catch (const no_gpu&) {
    return;  // each process that needs one says so
  }
}

void hold_gpu_driver_for(long owner) {
  const auto started = start_time_of(owner);
  if (!started || fork() != 0) return;
  // CTest waits for whoever has a test's output open.
  std::vector<int> inherited;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd", ignored))
    inherited.push_back(std::stoi(entry.path().filename()));
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int descriptor : inherited) dup2(nowhere, descriptor);
  try {
    call_driver("cuInit", 0U);
    while (start_time_of(owner) == started) std::this_thread::sleep_for(std::chrono::milliseconds(200));
  } catch (const no_gpu&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace cugate::core
