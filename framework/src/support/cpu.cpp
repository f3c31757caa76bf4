#include "support/cpu.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string squeezed(const std::string& text) { return join(split(one_line(text), ' '), " "); }

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

std::string read_cpu_model() {
  std::map<std::string, std::string> fields;
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const auto colon = line.find(':');
    if (colon != std::string::npos) fields[squeezed(line.substr(0, colon))] = squeezed(line.substr(colon + 1));
  }
  // Hypervisors give many generations one name, so the model number is part of it. Arm has numbers alone.
  const auto name = replace_all(replace_all(fields["model name"], "(R)", ""), "(TM)", "");
  return squeezed(formatted("{} model {} {} {}", name.empty() ? system_names().machine : name, fields["model"],
                            fields["CPU implementer"], fields["CPU part"]));
}

}  // namespace

const std::string& cpu_model() {
  static const std::string model = read_cpu_model();
  return model;
}

std::string host_name() { return system_names().nodename; }

std::string machine_id() {
  // Virtual machines cloned from one image share every other identifier.
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return fingerprint(boot + host_name());
}

std::size_t largest_cache_bytes() {
  constexpr long unless_reported = 32L << 20;
  long reported = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE));
  // On Arm glibc knows none, and the kernel may. Its indices go up with the level.
  for (int index = 4; index >= 2 && reported <= 0; --index) {
    std::ifstream(formatted("/sys/devices/system/cpu/cpu0/cache/index{}/size", index)) >> reported;  // 2048K
    reported *= 1024;
  }
  return static_cast<std::size_t>(reported > 0 ? reported : unless_reported);
}

}  // namespace cugate::core
