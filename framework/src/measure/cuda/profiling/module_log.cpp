#include "measure/cuda/profiling/module_log.hpp"

#include <algorithm>
#include <utility>

#include "measure/cuda/profiling/driver_calls.hpp"
#include "support/text.hpp"

namespace cugate::core {

void module_log::add(std::string bytes) { just_loaded_ = &modules_.emplace_back(std::move(bytes)); }

// With lazy loading, a module may be loaded as late as the first launch from it.
void module_log::hear(const CUpti_CallbackData& call) {
  const auto* const loaded = std::exchange(just_loaded_, nullptr);
  const auto name = name_of(call);
  if (starts_with(name, "cuModuleLoad")) {  // each starts with the same parameter
    by_handle_[*static_cast<const cuModuleLoad_params*>(call.functionParams)->module] = loaded;
  } else if (name == "cuModuleGetFunction") {
    const auto& asked = *static_cast<const cuModuleGetFunction_params*>(call.functionParams);
    auto& module = by_handle_[asked.hmod];
    if (module == nullptr) module = loaded;
    by_handle_[*asked.hfunc] = module;
  } else if (const auto* function = modules_.empty() ? nullptr : launched_by(call)) {
    auto& module = by_handle_[function];
    if (loaded != nullptr && !loaded->code_of(call.symbolName).empty()) module = loaded;
    if (const auto known = launched_.find(call.symbolName); known != launched_.end()) {
      known->second = module;
    } else if (module != nullptr) {
      launched_.emplace(call.symbolName, module);
    }
  }
}

const cubin* module_log::module_of(const std::string& symbol) const {
  const auto holds_it = [&symbol](const cubin& module) { return !module.code_of(symbol).empty(); };
  const auto launched = launched_.find(symbol);
  if (launched != launched_.end() && launched->second != nullptr && holds_it(*launched->second))
    return launched->second;
  const auto found = std::find_if(modules_.rbegin(), modules_.rend(), holds_it);
  return found == modules_.rend() ? nullptr : &*found;
}

}  // namespace cugate::core
