#include "core/explanation/transfers.hpp"

#include <algorithm>
#include <set>

#include "core/explanation/traced_calls.hpp"

namespace cugate::core {
namespace {

// Up to three results or flags vary by less than the floor of a tolerance. Each counts as a kilobyte.
constexpr double least_bytes = 4096;

// Each is about twice the longest that was seen on hosts of H100s.
double longest_us(crossing by, double bytes) {
  switch (by) {
    case crossing::faulted:
      return 700 + bytes / 1000;
    case crossing::prefetched:
      return 150 + bytes / 2000;
    case crossing::mapped:
      return 10 + bytes / 500;  // a kernel may read it many times over
    default:
      return 25 + bytes / 2000;
  }
}

template <class Each>
void for_each_transfer(const traced_call& call, Each each) {
  for (const auto* records : {&call.records, &call.prefetches}) {
    for (const auto& record : *records) {
      if (record.way) each(record, static_cast<double>(record.bytes));
    }
  }
}

// The driver stages a pageable copy before or after its record, while the caller waits.
double time_on_bus(const activity& record, const traced_call& call) {
  const double most_us = longest_us(record.way->by, static_cast<double>(record.bytes));
  if (record.way->by == crossing::prefetched) return most_us;
  if (record.what == activity::kind::kernel) return std::min(record.us(), most_us);
  if (record.way->by == crossing::pinned) return record.us();
  const auto made = std::find_if(call.driver_calls.begin(), call.driver_calls.end(),
                                 [&record](const driver_call& one) { return one.step == record.step; });
  return std::max(record.us(), made != call.driver_calls.end() ? std::min(made->end_us - made->start_us, most_us) : 0);
}

}  // namespace

bool may_cross_by(const kernel_profile& kernel, crossing by) {
  if (!kernel.given || (by != crossing::mapped && by != crossing::faulted)) return false;
  const auto& given = kernel.given->arguments;
  return std::any_of(given.begin(), given.end(), [by](const argument& one) {
    return one.kind == argument_kind::managed_pointer ||
           (one.kind == argument_kind::host_pointer && by == crossing::mapped);
  });
}

void route_kernels(traced_call& call, const std::function<std::vector<host_block>(const activity&)>& blocks_given_to,
                   bool pages_return) {
  std::uint64_t prefetched = 0;
  for (const auto& prefetch : call.prefetches) prefetched += prefetch.way->to_device ? prefetch.bytes : 0;
  std::set<std::uint64_t> on_device;
  for (auto& record : call.records) {
    if (record.what != activity::kind::kernel) continue;
    std::uint64_t mapped = 0;
    std::uint64_t managed = 0;
    for (const auto& block : blocks_given_to(record)) {
      if (!block.migrates) mapped += block.bytes;
      if (block.migrates && pages_return && on_device.insert(block.address).second) managed += block.bytes;
    }
    const auto faulted = managed - std::min(managed, prefetched);
    prefetched -= managed - faulted;
    record.bytes = std::max(faulted, mapped);
    // Even one page's fault takes long.
    if (faulted > mapped) record.bytes = std::max<std::uint64_t>(faulted, least_bytes);
    if (static_cast<double>(record.bytes) >= least_bytes)
      record.way =
          route_of(faulted > mapped ? crossing::faulted : crossing::mapped, true, static_cast<double>(record.bytes));
  }
}

std::map<quantity, double> transfers_of(const traced_call& queued, const traced_call& call, double host_code_us) {
  double all_bytes = 0;
  double access_us = 0;
  for_each_transfer(call, [&](const activity& record, double bytes) {
    all_bytes += std::max(bytes, least_bytes / 4);
    access_us += longest_us(record.way->by == crossing::faulted ? crossing::prefetched : crossing::pinned, bytes) / 2;
  });
  if (all_bytes < least_bytes) return {};

  std::map<quantity, double> values;
  for_each_transfer(queued, [&](const activity& record, double bytes) {
    values[{quantity_kind::transfer_time, record.way->name()}] += time_on_bus(record, call);
    values[{quantity_kind::transfer_bytes, record.way->name()}] += bytes;
  });
  if (!values.empty()) {
    traced_call computing;
    double sum_us = 0;
    for (const auto& record : queued.records) {
      if (!record.way) computing.records.push_back(record);
      sum_us += record.us();
    }
    if (!computing.records.empty()) values[quantity_kind::compute_time] = busy_us(computing);
    if (const double us = sum_us - busy_us(queued); us >= 1) values[quantity_kind::overlap_time] = us;
  }
  if (host_code_us > 0) values[{quantity_kind::transfer_time, host_access}] = std::min(host_code_us, access_us);
  return values;
}

}  // namespace cugate::core
