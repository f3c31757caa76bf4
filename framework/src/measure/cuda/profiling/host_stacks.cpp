#include "measure/cuda/profiling/host_stacks.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cctype>
#include <map>
#include <mutex>

#include "core/explanation/kernel_names.hpp"
#include "io/binaries/line_table.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

enum class code_owner { user, library, cuda, cugate };

struct owned_frame : frame {
  code_owner owner = code_owner::library;
};

struct stack_caches {
  std::mutex guard;
  std::map<void*, std::vector<owned_frame>> frames;
  std::map<std::pair<std::vector<void*>, std::string>, std::shared_ptr<const code_place>> places;
  core::language language;
};

// Never destroyed: the driver is called until the process is gone.
stack_caches& known_stacks() {
  static auto* const only = new stack_caches;
  return *only;
}

// A body is a lambda, which is mostly inlined into a library's wrapper whose name holds that of the function around it.
std::string short_function(const std::string& function) {
  const auto text = replace_all(function, "(anonymous namespace)::", "");
  const auto lambda = text.find(")::{lambda(");
  const bool wraps_lambda = lambda != std::string::npos && contains(text, "_Function_handler");
  std::string name;
  int depth = 0;
  if (wraps_lambda) {
    const auto end = text.rfind('(', lambda);
    const auto start = text.find_last_of(" <(,&", end - 1) + 1;
    return text.substr(start, end - start);
  }
  for (const char c : text) {
    const bool is_operator = name.size() >= 8 && name.compare(name.size() - 8, 8, "operator") == 0;
    if (depth == 0 && (c == '(' || (is_operator && contains(" <>-", std::string(1, c))))) break;
    if (c == '<') ++depth;
    if (depth == 0) name = c == ' ' ? "" : name + c;
    if (c == '>') --depth;
  }
  return name;
}

// The runtime is mostly linked statically, and nvcc writes a stub for each kernel.
bool is_runtime(const std::string& function) {
  const bool is_api = function.size() > 4 && starts_with(function, "cuda") &&
                      std::isupper(static_cast<unsigned char>(function[4])) != 0;
  return is_api || starts_with(function, "libcudart") || starts_with(function, "__cuda") ||
         starts_with(function, "nvtxRange") || starts_with(function, "nvtxDomain") ||
         contains(function, "__device_stub");
}

code_owner owner_of(const frame& one) {
  if (starts_with(one.function, "cugate::core::")) return code_owner::cugate;
  if (is_runtime(one.function)) return code_owner::cuda;
  const bool is_library = one.place.line > 0 ? is_library_file(one.place.file)
                                             : one.function.empty() || is_library_name(one.function) ||
                                                   starts_with(one.function, "boost::");
  return is_library ? code_owner::library : code_owner::user;
}

// Unlike dladdr, it does not search the object's symbols. It is empty for code that was generated at run time.
std::string object_holding(void* address) {
  std::pair<std::uintptr_t, std::string> sought(reinterpret_cast<std::uintptr_t>(address), "");
  const auto look = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    auto& [at, path] = *static_cast<decltype(sought)*>(data);
    for (const auto* segment = object->dlpi_phdr; segment != object->dlpi_phdr + object->dlpi_phnum; ++segment) {
      if (segment->p_type != PT_LOAD || at - object->dlpi_addr - segment->p_vaddr >= segment->p_memsz) continue;
      path = *object->dlpi_name != 0 ? object->dlpi_name : own_executable().string();
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(look, &sought);
  return sought.second;
}

std::string exported_name(void* address, const std::string& file) {
  Dl_info found{};
  const bool has_name = dladdr(address, &found) != 0 && found.dli_sname != nullptr;
  return has_name ? short_function(boost::core::demangle(found.dli_sname)) : file;
}

// Of NVIDIA's and the system's libraries only the exported names are read, which is quick and all that they have.
std::vector<owned_frame> resolve(void* address) {
  constexpr std::array of_cuda = {"libcuda.", "libcudart.", "libcupti.", "libcugate_collector."};
  constexpr std::array of_others = {"libcublas", "libcudnn",   "libcufft",  "libcusolver", "libcusparse",
                                    "libcurand", "libnccl",    "libnvrtc",  "libnvJit",    "libnvidia-",
                                    "libc.so",   "libm.so",    "libstdc++", "libc++",      "libgcc_s.",
                                    "libgomp",   "libpthread", "ld-linux",  "linux-vdso"};
  const auto path = object_holding(address);
  const auto file = path.substr(path.rfind('/') + 1);
  // An interpreter's frames say nothing of the script, and its packages have more symbols than can be read quickly.
  if (file.empty() || starts_with(file, "python") || starts_with(file, "libpython") ||
      contains(path, "-packages/torch/"))
    return {{}};
  const auto is_its = [&file](const char* name) { return starts_with(file, name); };
  if (std::any_of(of_cuda.begin(), of_cuda.end(), is_its))
    return {{{exported_name(address, file), {}}, code_owner::cuda}};
  if (std::any_of(of_others.begin(), of_others.end(), is_its)) return {{{exported_name(address, file), {}}}};
  std::vector<owned_frame> frames;
  for (auto& one : frames_at(address)) {
    one.function = short_function(one.function);
    frames.push_back({one, owner_of(one)});
  }
  return frames;
}

const std::vector<owned_frame>& frames_of(void* address) {
  auto& known = known_stacks().frames;
  const auto found = known.find(address);
  return found != known.end() ? found->second : known[address] = resolve(address);
}

// A launch goes through a host function of the kernel's name, whose line is that of the kernel's definition.
bool is_launcher_of(const std::string& kernel, const std::string& function) {
  const auto name = function.substr(function.rfind(':') + 1);
  return !kernel.empty() && base_name(readable_names({kernel}).front()) == name;
}

bool is_lambda(const std::string& function) { return function.empty() || function == "operator"; }

code_place place_among(const std::vector<frame>& users) {
  if (users.empty()) return {};
  const auto is_named = [](const frame& one) { return !is_lambda(one.function); };
  const auto named = std::find_if(users.begin(), users.end(), is_named);
  code_place place{named != users.end() ? named->function : "the body", users.front().place.file,
                   users.front().place.line};
  if (named == users.end() || named + 1 == users.end()) return place;
  const auto& [function, at] = named[1];
  place.called_from = at.line > 0           ? formatted("{}:{}", at.file.substr(at.file.rfind('/') + 1), at.line)
                      : is_lambda(function) ? ""
                                            : function;
  return place;
}

// Up to the frame of ours that called the body. Others of ours, at the top, are tracing it.
std::vector<const owned_frame*> frames_in(const std::vector<void*>& stack) {
  std::vector<const owned_frame*> frames;
  for (void* address : stack) {
    for (const auto& one : frames_of(address)) frames.push_back(&one);
  }
  const auto is = [](code_owner owner) { return [owner](const owned_frame* one) { return one->owner == owner; }; };
  const auto users = std::find_if(frames.begin(), frames.end(), is(code_owner::user));
  const auto caller = std::find_if(users, frames.end(), is(code_owner::cugate));
  // With ours only above them, the user's frames are the test's, and the body is not on the stack or left by a tail
  // call.
  const bool is_the_test = caller == frames.end() && std::any_of(frames.begin(), users, is(code_owner::cugate));
  frames.erase(is_the_test ? users : caller, frames.end());
  return frames;
}

code_place place_in(const std::vector<void*>& stack, const std::string& kernel) {
  std::vector<frame> users;
  std::string callee;
  bool is_in_cuda = false;
  for (const auto* one : frames_in(stack)) {
    if (one->owner == code_owner::user && !(users.empty() && is_launcher_of(kernel, one->function))) {
      users.push_back(*one);
    } else if (users.empty()) {
      is_in_cuda |= one->owner == code_owner::cuda || one->owner == code_owner::cugate;
      if (one->owner != code_owner::user && !contains(one->function, "__device_stub")) callee = one->function;
    }
  }
  auto place = place_among(users);
  // What is inlined into the user's function, such as an operator[], is that function's own work.
  const auto& top = stack.empty() ? std::vector<owned_frame>() : frames_of(stack.front());
  if (std::none_of(top.begin(), top.end(), [](const owned_frame& one) { return one.owner == code_owner::user; }))
    place.callee = callee;
  place.is_in_cuda = is_in_cuda;
  return place;
}

std::shared_ptr<const code_place> cached_place(const std::vector<void*>& stack, const std::string& kernel) {
  auto& place = known_stacks().places[{stack, kernel}];
  if (!place) place = std::make_shared<code_place>(place_in(stack, kernel));
  return place;
}

}  // namespace

void set_language(language given) { known_stacks().language = std::move(given); }
const language& current_language() { return known_stacks().language; }

std::shared_ptr<const code_place> place_in_language() {
  const auto frames = current_language().frames ? current_language().frames() : std::vector<frame>();
  return frames.empty() ? nullptr : std::make_shared<code_place>(place_among(frames));
}

std::shared_ptr<const code_place> place_of(const std::vector<void*>& stack) {
  const std::lock_guard lock(known_stacks().guard);
  return cached_place(stack, "");
}

std::shared_ptr<const code_place> place_of_driver_call(const std::string& kernel) {
  if (current_language().frames) return place_in_language();
  constexpr int deepest = 96;
  std::vector<void*> stack(deepest);
  stack.resize(static_cast<std::size_t>(backtrace(stack.data(), deepest)));
  const std::lock_guard lock(known_stacks().guard);
  // It begins in our listener.
  const auto in_cupti = std::find_if(stack.begin(), stack.end(), [](void* address) {
    return !frames_of(address).empty() && frames_of(address).front().owner == code_owner::cuda;
  });
  return cached_place({in_cupti, stack.end()}, kernel);
}

}  // namespace cugate::core
