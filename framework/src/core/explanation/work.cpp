#include "core/explanation/work.hpp"

#include <algorithm>
#include <cmath>

#include "core/explanation/argument_changes.hpp"
#include "core/explanation/kernel_match.hpp"

namespace cugate::core {
namespace {

// A kernel that does not spin executes the very same instructions on any card of its model.
constexpr double steady_noise = 0.005;
// One that does, such as CUB's onesweep, varies by 1.6% between cards, though hardly at all between calls on one.
constexpr double spinning_noise = 0.05;
// Above that 1.6%, in case two calls of such a kernel happen to agree.
constexpr double clear_growth = 0.018;
// Of the whole call's time.
constexpr double least_notable_share = 0.008;

// A count matters in proportion to its share of the instructions until it reaches `full_weight` of them, so that a few
// more stores in a kernel that computes are not mistaken for more work.
struct work_count {
  count of;
  double full_weight;
  double noise;
};

// DRAM traffic does not count, since it depends on the card. Bank conflicts include collisions with other traffic.
constexpr std::array<work_count, 8> work_counts = {{
    {count::instructions, 1, 0},
    {count::fp64_instructions, 0.2, 0},
    {count::special_instructions, 0.1, 0},
    {count::tensor_cycles, 1, 0},
    {count::local_accesses, 0.1, 0},
    {count::global_sectors, 0.1, 0},
    {count::atomic_sectors, 0.1, 0},
    {count::bank_conflicts, 0.25, 0.1},
}};

struct kernel_work {
  work_change change;
  double growth = 0;  // a share of the kernel's work
};

kernel_work compare_counts(const kernel_profile& before, const kernel_profile& now) {
  const double seen_noise = std::max(before.instruction_noise, now.instruction_noise);
  const double noise = seen_noise > 0 ? std::max(spinning_noise, 4 * seen_noise) : steady_noise;
  double rise = 0;
  double fall = 0;
  for (const auto& row : work_counts) {
    const double scale = std::max({before.total(row.of), row.full_weight * before.total(count::instructions), 1.0});
    const double growth = (now.total(row.of) - before.total(row.of)) / scale;
    if (std::abs(growth) <= std::max(noise, row.noise)) continue;
    rise = std::max(rise, growth);
    fall = std::max(fall, -growth);
  }
  if (rise > std::max(clear_growth, 4 * fall)) return {work_change::more, rise};
  if (fall > std::max(clear_growth, 4 * rise)) return {work_change::less, -fall};
  return {rise + fall > 0 ? work_change::other : work_change::same};
}

kernel_work compare_kernel(const kernel_profile& before, const kernel_profile& now) {
  const bool counted = before.has_counts() && now.has_counts();
  const bool hashed = !before.code.empty() && !now.code.empty();
  if (counted) {
    if (const auto found = compare_counts(before, now); found.change != work_change::same) return found;
  }
  if (!counted && before.launches == now.launches) {
    if (const auto asked = more_asked_of(before, now)) return {work_change::more, asked->factor - 1};
    if (const auto asked = more_asked_of(now, before)) return {work_change::less, 1 / asked->factor - 1};
  }
  const auto given = argument_changes(before, now);
  const auto tells = [](const argument_change& change) { return change.now.kind != argument_kind::bits; };
  if (std::any_of(given.begin(), given.end(), tells) || !attribute_changes(before, now).empty())
    return {work_change::other};
  if ((hashed && before.code != now.code) || before.registers != now.registers ||
      before.shared_bytes != now.shared_bytes || before.local_bytes != now.local_bytes) {
    return {work_change::other};
  }
  if (is_launched_alike(before, now)) return {counted || hashed ? work_change::same : work_change::unknown};
  // A larger grid may only share out the same work, but more launches of one shape are more of it.
  if (counted || before.grid != now.grid || before.block != now.block || before.launches == now.launches)
    return {work_change::other};
  const double growth = static_cast<double>(now.launches) / std::max(static_cast<double>(before.launches), 1.0) - 1;
  return {growth > 0 ? work_change::more : work_change::less, growth};
}

// What the changes in work would cost if time followed work.
struct tally {
  double total_us = 0;
  double added_us = 0;
  double removed_us = 0;
  bool differs = false;
  bool is_unknown = false;

  void add(double growth_us) {
    (growth_us > 0 ? added_us : removed_us) += std::abs(growth_us);
    differs = true;
  }

  void add_transfers(double before_us, double before_bytes, double now_us, double now_bytes) {
    total_us += before_us;
    if (before_bytes != now_bytes) add(before_bytes > 0 ? before_us * (now_bytes / before_bytes - 1) : now_us);
  }
};

}  // namespace

work_change compare_work(const kernel_profile& before, const kernel_profile& now) {
  return compare_kernel(before, now).change;
}

work_change compare_work(const profile& before, const profile& now) { return weigh_work(before, now).change; }

work_difference weigh_work(const profile& before, const profile& now) {
  tally sum;
  double changed_growth_us = 0;
  for (const auto& [earlier, later] : match_kernels(before, now)) {
    if (earlier != nullptr) sum.total_us += earlier->time_us;
    if (earlier == nullptr || later == nullptr) {
      const double growth_us = earlier == nullptr ? later->time_us : -earlier->time_us;
      sum.add(growth_us);
      changed_growth_us += growth_us;
    } else if (const auto found = compare_kernel(*earlier, *later); found.change == work_change::unknown) {
      sum.is_unknown = true;
    } else if (found.change != work_change::same) {
      sum.add(found.growth * earlier->time_us);
      changed_growth_us += later->time_us - earlier->time_us;
    }
  }
  if (before.timeline && now.timeline) {
    const auto& was = *before.timeline;
    const auto& is = *now.timeline;
    sum.add_transfers(was.copy_us, was.copy_bytes, is.copy_us, is.copy_bytes);
    sum.add_transfers(was.memset_us, was.memset_bytes, is.memset_us, is.memset_bytes);
    sum.differs = sum.differs || was.pageable_bytes != is.pageable_bytes;
  } else {
    sum.is_unknown = true;
  }
  for (const auto& [kind, calls] : before.calls) {
    sum.differs = sum.differs || (now.calls.count(kind) != 0 && now.calls.at(kind) != calls);
  }

  const double notable_us = least_notable_share * sum.total_us;
  const auto change = sum.added_us > std::max(notable_us, 4 * sum.removed_us)   ? work_change::more
                      : sum.removed_us > std::max(notable_us, 4 * sum.added_us) ? work_change::less
                      : sum.differs                                             ? work_change::other
                      : sum.is_unknown                                          ? work_change::unknown
                                                                                : work_change::same;
  return {change, sum.added_us - sum.removed_us, changed_growth_us};
}

bool has_counts(const profile& seen) {
  return std::all_of(seen.kernels.begin(), seen.kernels.end(),
                     [](const kernel_profile& kernel) { return kernel.has_counts(); });
}

}  // namespace cugate::core
