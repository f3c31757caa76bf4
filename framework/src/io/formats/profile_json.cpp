#include "io/formats/profile_json.hpp"

#include <algorithm>

#include "io/formats/account_json.hpp"
#include "io/formats/evidence_json.hpp"

namespace cugate::core {
namespace {

constexpr int time_digits = 4;
constexpr int count_digits = 5;
constexpr int access_digits = 3;

constexpr std::array<std::pair<const char*, double timeline::*>, 7> timeline_keys = {{
    {"copy_us", &timeline::copy_us},
    {"copy_bytes", &timeline::copy_bytes},
    {"pageable_bytes", &timeline::pageable_bytes},
    {"memset_us", &timeline::memset_us},
    {"memset_bytes", &timeline::memset_bytes},
    {"idle_us", &timeline::idle_us},
    {"overlap_us", &timeline::overlap_us},
}};

std::string name_of(count of) {
  const auto is_it = [of](const auto& entry) { return entry.first == of; };
  return std::string(std::find_if(count_names.begin(), count_names.end(), is_it)->second);
}

count read_count(const field& name) {
  for (const auto& [of, known] : count_names) {
    if (known == name.text()) return of;
  }
  name.fail("no count has this name");
}

void put_unless_zero(json& object, const char* key, double value, int digits = 17) {
  if (value != 0) object[key] = json_number(value, digits);
}

std::int64_t integer_or_zero(const field& object, const char* key) {
  const auto value = object.find(key);
  return value ? value->integer() : 0;
}

json json_of(const hot_line& hot) {
  json object = {{"of", name_of(hot.of)}};
  put(object, "file", hot.file);
  put_unless_zero(object, "line", static_cast<double>(hot.line));
  object["actual"] = json_number(hot.actual, count_digits);
  put(object, "ideal", core::json_of(hot.ideal, count_digits));
  return object;
}

hot_line read_line(const field& object) {
  object.allow_only({"of", "file", "line", "actual", "ideal"});
  return {read_count(object.at("of")), object.text_or("file"), integer_or_zero(object, "line"),
          object.at("actual").non_negative(), object.optional_non_negative("ideal")};
}

json json_of(const kernel_profile& kernel, bool for_baseline) {
  json object = {{"name", kernel.name},
                 {"launches", kernel.launches},
                 {"time_us", json_number(kernel.time_us, time_digits)},
                 {"grid", kernel.grid},
                 {"block", kernel.block},
                 {"registers", kernel.registers},
                 {"shared_bytes", kernel.shared_bytes},
                 {"local_bytes", kernel.local_bytes}};
  put(object, "range", kernel.range);
  put_unless_zero(object, "threads", static_cast<double>(kernel.threads));
  put_unless_zero(object, "resident_blocks", static_cast<double>(kernel.resident_blocks));
  put(object, "limiter", kernel.limiter);
  put(object, "code", kernel.code);
  for (const auto& [of, total] : kernel.counts) {
    const bool from_lines = of == count::excess_sectors || of == count::excess_wavefronts;
    if (!(for_baseline && from_lines)) object[name_of(of)] = json_number(total, count_digits);
  }
  put_unless_zero(object, "instruction_noise", kernel.instruction_noise, 2);
  write_evidence(object, kernel, for_baseline);
  if (kernel.accesses) {
    auto& totals = object["accesses"] = json::array();  // rows keep a kernel on one line
    for (const auto& [of, total] : *kernel.accesses)
      totals.push_back(json::array({name_of(of), json_number(total, access_digits)}));
  }
  if (for_baseline) return object;
  if (!kernel.code.empty()) put(object, "symbol", kernel.symbol);
  for (const auto& hot : kernel.lines) object["lines"].push_back(json_of(hot));
  return object;
}

std::array<std::int64_t, 3> read_shape(const field& list) {
  const auto sides = list.items();
  if (sides.size() != 3) list.fail("expected three numbers");
  return {sides[0].integer(), sides[1].integer(), sides[2].integer()};
}

kernel_profile read_kernel(const field& object) {
  std::vector<std::string_view> keys = {"name",      "launches",     "time_us",           "grid",    "block",
                                        "registers", "shared_bytes", "local_bytes",       "threads", "resident_blocks",
                                        "limiter",   "code",         "instruction_noise", "lines",   "range",
                                        "accesses",  "symbol"};
  for (const auto& entry : count_names) keys.push_back(entry.second);
  keys.insert(keys.end(), evidence_keys.begin(), evidence_keys.end());
  object.allow_only(keys);
  kernel_profile kernel{object.at("name").text(),
                        object.at("launches").integer(),
                        object.at("time_us").non_negative(),
                        read_shape(object.at("grid")),
                        read_shape(object.at("block")),
                        object.at("registers").integer(),
                        object.at("shared_bytes").integer(),
                        object.at("local_bytes").integer(),
                        integer_or_zero(object, "threads"),
                        integer_or_zero(object, "resident_blocks"),
                        object.text_or("limiter"),
                        object.text_or("code")};
  for (const auto& [of, name] : count_names) {
    if (const auto total = object.optional_non_negative(name.data())) kernel.counts[of] = *total;
  }
  kernel.range = object.text_or("range");
  kernel.instruction_noise = object.optional_non_negative("instruction_noise").value_or(0);
  kernel.symbol = object.text_or("symbol");
  if (const auto totals = object.find("accesses")) {
    auto& read = kernel.accesses.emplace();
    for (const auto& row : totals->items()) {
      const auto cells = row.items();
      if (cells.size() != 2) row.fail("expected a count's name and its value");
      read[read_count(cells[0])] = cells[1].non_negative();
    }
  }
  for (const auto& hot : object.items_at("lines")) kernel.lines.push_back(read_line(hot));
  read_evidence(object, kernel);
  return kernel;
}

json json_of(const timeline& spent) {
  auto object = json::object();
  for (const auto& [key, member] : timeline_keys) put_unless_zero(object, key, spent.*member, count_digits);
  return object;
}

timeline read_timeline(const field& object) {
  timeline spent;
  std::vector<std::string_view> keys;
  for (const auto& [key, member] : timeline_keys) {
    keys.emplace_back(key);
    spent.*member = object.optional_non_negative(key).value_or(0);
  }
  object.allow_only(keys);
  return spent;
}

}  // namespace

json json_of(const profile& seen, bool for_baseline) {
  json object = {{"calls", json_of(seen.calls)}};
  if (seen.timeline) object["timeline"] = json_of(*seen.timeline);
  object["kernels"] = json::array();
  for (const auto& kernel : seen.kernels) {
    if (!kernel.is_brief) object["kernels"].push_back(json_of(kernel, for_baseline));
  }
  write_parts(object, seen, for_baseline);
  return object;
}

profile read_profile(const field& object) {
  object.allow_only({"calls", "timeline", "kernels", "short_kernels", "callers", "costs", "spans"});
  profile seen{{}, object.numbers_by_key("calls")};
  if (const auto spent = object.find("timeline")) seen.timeline = read_timeline(*spent);
  for (const auto& kernel : object.at("kernels").items()) seen.kernels.push_back(read_kernel(kernel));
  read_parts(object, seen);
  return seen;
}

}  // namespace cugate::core
