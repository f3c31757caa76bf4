#include "core/explanation/callers.hpp"

#include <algorithm>
#include <set>

#include "core/explanation/figures.hpp"
#include "core/model/description.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string place_text(const caller& site) {
  if (site.file.empty()) return site.function;
  return formatted("{} at {}:{}", site.function, site.file.substr(site.file.rfind('/') + 1), site.line);
}

// A baseline knows functions and no lines, so sites within one function and range cannot be told apart.
std::vector<const caller*> new_sites(const std::vector<const caller*>& sites, const compared_calls& both) {
  using site_key = std::tuple<std::string, std::string, std::string, std::optional<std::string>>;
  std::map<site_key, std::int64_t> growth;
  for (const auto& [seen, sign] : {std::pair(&both.before, -1), std::pair(&both.now, 1)}) {
    for (const auto& site : seen->callers) {
      growth[{site.of, site.name, site.function, std::nullopt}] += sign * site.calls;
      growth[{site.of, site.name, site.function, site.range}] += sign * site.calls;
    }
  }
  std::vector<const caller*> added;
  std::copy_if(sites.begin(), sites.end(), std::back_inserter(added), [&growth](const caller* site) {
    return growth.at({site->of, site->name, site->function, std::nullopt}) > 0 &&
           growth.at({site->of, site->name, site->function, site->range}) > 0;
  });
  return added;
}

}  // namespace

cause with_callers(cause found, const compared_calls& both, const std::string& key, const std::string& range) {
  std::vector<const caller*> sites;
  for (const auto& site : both.now.callers) {
    if ((site.of == key || site.name == key) && is_within(site.range, range)) sites.push_back(&site);
  }
  if (auto added = new_sites(sites, both); !added.empty()) sites = std::move(added);
  if (sites.empty()) return found;
  std::stable_sort(sites.begin(), sites.end(),
                   [](const caller* a, const caller* b) { return a->time_us > b->time_us; });
  std::vector<std::string> places;
  std::set<std::string> callees;
  for (const auto* site : sites) {
    callees.insert(site->callee);
    if (std::count(places.begin(), places.end(), place_text(*site)) == 0) places.push_back(place_text(*site));
  }
  const bool has_callee = callees.size() == 1 && !callees.begin()->empty() && sites.front()->of != "launches";
  found.text +=
      formatted("{} called from {}", has_callee ? formatted(", by {},", *callees.begin()) : ",", list_text(places));
  if (sites.front()->file.empty()) found.text += line_advice;
  // Among several the new one cannot be told, unless all are new.
  if (found.file.empty() && (places.size() == 1 || value_in(both.before.calls, key) == 0.0)) {
    found.file = sites.front()->file;
    found.line = sites.front()->line;
  }
  return found;
}

cause with_allocator(cause found, const compared_calls& both) {
  const auto& sites = both.now.callers;
  const auto in_pool =
      std::find_if(sites.begin(), sites.end(), [](const caller& site) { return site.name == pool_peak; });
  if (in_pool == sites.end()) return with_callers(std::move(found), both, "allocations");
  found.text += formatted("; {} takes the most", place_text(*in_pool));
  found.file = in_pool->file;
  found.line = in_pool->line;
  return found;
}

}  // namespace cugate::core
