#include "core/explanation/guilty_spans.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace cugate::core {
namespace {

// Each belongs to the range of the work that ends it.
std::vector<span> gaps_between(const std::vector<span>& spans) {
  std::multimap<double, const span*> by_start;
  for (const auto& one : spans) {
    if (one.kind >= part_kind::kernel && one.kind <= part_kind::memset) by_start.emplace(one.start_us, &one);
  }
  std::vector<span> gaps;
  double busy_until_us = by_start.empty() ? 0 : by_start.begin()->first;
  for (const auto& [start_us, next] : by_start) {
    if (start_us > busy_until_us) gaps.push_back({part_kind::gap, next->range, "idle", 0, busy_until_us, start_us});
    busy_until_us = std::max(busy_until_us, next->end_us);
  }
  return gaps;
}

}  // namespace

std::vector<span> guilty_spans(const std::vector<span>& spans, const std::vector<account_row>& account) {
  std::set<std::string> functions;
  for (const auto& one : spans) {
    if (one.kind == part_kind::host_code) functions.insert(one.name);
  }
  // A row that names no span stands for all others of its kind, and is kept with no name.
  std::map<std::tuple<part_kind, std::string, std::string>, bool> rows;
  for (const auto& row : account) {
    const bool is_general = row.kind == part_kind::gap || row.kind == part_kind::page_faults ||
                            (row.kind == part_kind::host_code && row.now_us > 0 && functions.count(row.name) == 0);
    rows[{row.kind, row.range, is_general ? "" : row.name}] |= row.guilty;
  }
  // Where the sides' ranges differ, an account sums them in one further out.
  const auto is_guilty = [&rows](const span& one) {
    for (auto range = one.range;; range = parent_of(range)) {
      for (const auto& name : {one.name, std::string()}) {
        if (const auto row = rows.find({one.kind, range, name}); row != rows.end()) return row->second;
      }
      if (range.empty()) return false;
    }
  };
  std::vector<span> guilty;
  std::copy_if(spans.begin(), spans.end(), std::back_inserter(guilty), is_guilty);
  const auto gaps = gaps_between(spans);
  std::copy_if(gaps.begin(), gaps.end(), std::back_inserter(guilty), is_guilty);
  return guilty;
}

}  // namespace cugate::core
