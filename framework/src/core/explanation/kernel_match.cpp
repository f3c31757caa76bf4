#include "core/explanation/kernel_match.hpp"

#include <algorithm>

#include "core/explanation/kernel_names.hpp"
#include "core/explanation/range_match.hpp"

namespace cugate::core {
namespace {

using kernel = const kernel_profile&;

bool same_code(kernel a, kernel b) { return !a.code.empty() && a.code == b.code; }
bool same_template(kernel a, kernel b) { return base_name(a.name) == base_name(b.name); }

bool same_instance(kernel a, kernel b) {
  return same_template(a, b) && is_launched_alike(a, b) && a.registers == b.registers &&
         a.shared_bytes == b.shared_bytes;
}

struct likeness {
  bool (*holds)(kernel, kernel);
  bool must_be_unique;  // otherwise candidates are taken in the order of their launches
};

// The surest first.
constexpr std::array<likeness, 4> likenesses = {{
    {same_code, false},
    {same_instance, true},
    {same_template, false},
    {is_launched_alike, true},
}};

// Every kernel, in the order of `now` and then of `before`, and paired only where the names agree.
std::vector<kernel_pair> match_names(const profile& before, const profile& now) {
  std::map<std::string, range_group<kernel_profile>> by_name;
  for (kernel earlier : before.kernels) by_name[earlier.name].before.push_back(&earlier);
  for (kernel later : now.kernels) by_name[later.name].now.push_back(&later);
  std::map<std::pair<bool, const kernel_profile*>, kernel_pair> in_order;
  for (const auto& [name, all] : by_name) {
    for (const auto& [earlier, later] : group_by_range(all, &kernel_profile::launches))
      in_order[{later.empty(), (later.empty() ? earlier : later).front()}] = {sum_of_entries(earlier),
                                                                              sum_of_entries(later)};
  }
  std::vector<kernel_pair> pairs;
  pairs.reserve(in_order.size());
  for (auto& item : in_order) pairs.push_back(std::move(item.second));
  return pairs;
}

}  // namespace

std::shared_ptr<const kernel_profile> sum_of_entries(const std::vector<const kernel_profile*>& entries) {
  if (entries.empty()) return nullptr;
  if (entries.size() == 1) return {std::shared_ptr<void>(), entries.front()};
  auto sum = std::make_shared<kernel_profile>(*entries.front());
  for (auto entry = entries.begin() + 1; entry != entries.end(); ++entry) {
    kernel more = **entry;
    sum->range = common_range(sum->range, more.range);
    sum->launches += more.launches;
    sum->time_us += more.time_us;
    sum->threads += more.threads;
    sum->is_brief |= more.is_brief;
    sum->ordinals.insert(sum->ordinals.end(), more.ordinals.begin(), more.ordinals.end());
    sum->given.reset();  // their arguments were summed up apart
    if (sum->classes.empty()) std::tie(sum->classes, sum->source) = std::tie(more.classes, more.source);
    if (sum->lines.empty()) sum->lines = more.lines;
    if (!sum->has_counts() || !more.has_counts()) {
      sum->counts.clear();
      continue;
    }
    for (const auto& [of, total] : more.counts) sum->counts[of] += total;
  }
  return sum;
}

bool is_launched_alike(kernel before, kernel now) {
  return before.launches == now.launches && before.grid == now.grid && before.block == now.block &&
         (before.threads == 0 || now.threads == 0 || before.threads == now.threads);
}

std::vector<kernel_pair> match_kernels(const profile& before, const profile& now) {
  std::vector<std::shared_ptr<const kernel_profile>> left;
  std::vector<kernel_pair> pairs;
  for (auto& pair : match_names(before, now)) {
    if (pair.now == nullptr) left.push_back(std::move(pair.before));
    if (pair.now != nullptr) pairs.push_back(std::move(pair));
  }

  for (const auto& alike : likenesses) {
    for (auto& pair : pairs) {
      if (pair.before != nullptr) continue;
      const auto fits = [&](const auto& earlier) { return alike.holds(*earlier, *pair.now); };
      const auto found = std::find_if(left.begin(), left.end(), fits);
      if (found == left.end()) continue;
      const auto competes = [&](const kernel_pair& other) {
        return other.before == nullptr && alike.holds(**found, *other.now);
      };
      if (alike.must_be_unique && (std::count_if(left.begin(), left.end(), fits) > 1 ||
                                   std::count_if(pairs.begin(), pairs.end(), competes) > 1)) {
        continue;
      }
      pair.before = *found;
      left.erase(found);
    }
  }
  for (const auto& gone : left) pairs.push_back({gone, nullptr});
  return pairs;
}

}  // namespace cugate::core
