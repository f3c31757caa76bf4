#include "io/formats/result_file.hpp"

#include <algorithm>
#include <array>
#include <ostream>
#include <string_view>

#include "core/comparison/kernel_rules.hpp"
#include "core/comparison/overall.hpp"
#include "core/comparison/ranking.hpp"
#include "core/explanation/guilty_spans.hpp"
#include "core/statistics/summary.hpp"
#include "core/statistics/throughput.hpp"
#include "io/formats/account_json.hpp"
#include "io/formats/kernel_lines.hpp"
#include "io/formats/model_json.hpp"
#include "io/formats/perfetto_trace.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* result_format = "cugate-result";
constexpr const char* verdicts_format = "cugate-verdicts";
constexpr int result_version = 1;

// Version 1 gave these a key of their own.
constexpr std::array<std::pair<const char*, quantity_kind>, 2> own_keys = {
    {{"host_us", quantity_kind::host_time}, {"limit_us", quantity_kind::limit}}};

json headline_number(const quantity& of, double value) { return json_number(value, of.is_timed() ? 6 : 15); }

json json_of(const run& taken, const quantity& headline) {
  json object = {{"id", taken.id}};
  auto others = taken.values;
  others.erase(quantity_kind::sm_clock);  // it follows from the clocks
  if (!taken.samples.empty() && value_in(others, quantity_kind::mean_time) == mean_time_of(taken.samples))
    others.erase(quantity_kind::mean_time);  // and this from the samples, unless further calls were watched
  put(object, "card", taken.card);
  object[keys_for(headline).value] = headline_number(headline, others.extract(headline).mapped());
  for (const auto& [key, kind] : own_keys) {
    if (const auto value = others.extract(kind)) object[key] = json_number(value.mapped());
  }
  for (const auto& [of, value] : others) object["quantities"][key_of(of)] = json_number(value);
  put(object, "busy", taken.busy);
  object[keys_for(headline).samples] = taken.samples;
  put(object, "clocks_mhz", core::json_of(taken.clocks_mhz, 4));
  return object;
}

run read_run(const field& object, const result& measured) {
  run taken;
  taken.id = object.at("id").text();
  taken.card = object.text_or("card");
  if (const auto others = object.find("quantities")) {
    for (const auto& [key, value] : others->members()) {
      const auto of = quantity_with_key(key);  // results may gain quantities within a version
      if (of && fault_in_samples({value.number()}, *of)) value.fail("no run can have this value");
      if (of) taken.values[*of] = value.number();
    }
  }
  if (const auto host = object.optional_non_negative("host_us")) taken.values[quantity_kind::host_time] = *host;
  if (measured.limit) taken.values[quantity_kind::limit] = object.at("limit_us").positive();
  taken.busy = object.flag_or_false("busy");
  taken.samples = object.at(keys_for(measured.headline).samples).numbers();
  if (const auto clocks = object.find("clocks_mhz")) taken.clocks_mhz = clocks->numbers();
  return taken;
}

// Files give the change of the value, whichever way is worse.
json json_of(const comparison& numbers) {
  const auto& keys = keys_for(numbers.of);
  json object = {{keys.reference, headline_number(numbers.of, numbers.reference)},
                 {keys.now, headline_number(numbers.of, numbers.now)}};
  const bool flipped = numbers.of.better == better::higher;
  const auto put_percent = [&](const char* key, double share) {
    if (numbers.reference != 0) object[key] = json_number(std::clamp(share * 100, -1e300, 1e300), 5);
  };
  put_percent("change_percent", flipped ? -numbers.change : numbers.change);
  put_percent("low_percent", flipped ? -numbers.high : numbers.low);
  put_percent("high_percent", flipped ? -numbers.low : numbers.high);
  put_percent("tolerance_percent", numbers.tolerance);
  object["tolerance_source"] = numbers.tolerance_source;
  put_percent("detectable_percent", numbers.detectable);
  object["runs"] = numbers.runs;
  return object;
}

json json_of_other(const comparison& numbers) {
  json object = {{"kind", numbers.of.traits().key}};
  put(object, "name", numbers.of.name);
  object.update({{"unit", numbers.of.unit()}, {"verdict", name_of(numbers.kind)}, {"gating", numbers.gating}});
  object["comparison"] = json_of(numbers);
  return object;
}

json json_of(const overall_change& all) {
  const auto percent = [](double share) { return json_number(share * 100, 5); };
  json object = {{"change_percent", percent(all.change)},
                 {"low_percent", percent(all.low)},
                 {"high_percent", percent(all.high)},
                 {"measurements", all.measurements},
                 {"slower", all.slower}};
  if (all.too_noisy > 0) object["too_noisy"] = all.too_noisy;
  if (all.by_card) object["card_percent"] = percent(*all.by_card);
  return object;
}

json json_of(const throughput& rates) {
  auto object = json::object();
  put(object, "elements_per_s", core::json_of(rates.elements_per_s, 6));
  put(object, "bytes_per_s", core::json_of(rates.bytes_per_s, 6));
  put(object, "flops_per_s", core::json_of(rates.flops_per_s, 6));
  if (rates.share_of_peak) object["peak_percent"] = json_number(*rates.share_of_peak * 100, 4);
  return object;
}

void write_verdict(json& object, const judged& item) {
  const auto& decided = item.verdict;
  object["verdict"] = name_of(decided.kind);
  object["reason"] = decided.reason;
  object["gating"] = decided.gating;
  object["fails"] = decided.fails;
  if (decided.comparison) object["comparison"] = json_of(*decided.comparison);
  for (const auto& numbers : decided.others) object["quantities"].push_back(json_of_other(numbers));
  put(object, "where", decided.where);
  for (const auto& row : decided.account) object["account"].push_back(json_of(row));
  if (const auto& seen = item.result.profile; seen && !decided.account.empty()) {
    for (const auto& one : guilty_spans(seen->spans, decided.account)) object["guilty_spans"].push_back(json_of(one));
  }
  for (const auto& found : decided.causes) {
    auto& written =
        object["causes"].emplace_back(json{{"kind", found.kind}, {"kernel", found.kernel}, {"text", found.text}});
    if (!found.file.empty()) written.update({{"file", found.file}, {"line", found.line}});
  }
  for (const auto& lines : decided.edited)
    object["edited"].push_back({{"file", lines.file}, {"line", lines.first}, {"last_line", lines.last}});
  put(object, "differences", decided.differences);
  auto notes = decided.warnings;
  notes.insert(notes.end(), decided.notes.begin(), decided.notes.end());
  put(object, "notes", notes);
  put(object, "rerun", item.result.rerun);
  put(object, "accept", item.accept);
  put(object, "trace", item.trace);
}

// In the order of warning_code.
constexpr std::array<std::string_view, 5> warning_keys = {"other", "throttled", "unsettled", "first_call",
                                                          "memory_per_stream"};

void write_warnings(json& object, const std::vector<warning>& warnings) {
  put(object, "warnings", texts_of(warnings));
  if (std::all_of(warnings.begin(), warnings.end(), [](const warning& one) { return one.code == warning_code::other; }))
    return;
  for (const auto& one : warnings)
    object["warning_codes"].push_back(warning_keys.at(static_cast<std::size_t>(one.code)));
}

void read_warnings(result& read, const field& object) {
  const auto codes = object.items_at("warning_codes");
  std::size_t i = 0;
  for (const auto& text : object.items_at("warnings")) {
    const auto key = i < codes.size() ? codes[i++].text() : "other";
    const auto found = std::find(warning_keys.begin(), warning_keys.end(), key);
    const auto code =
        found == warning_keys.end() ? warning_code::other : static_cast<warning_code>(found - warning_keys.begin());
    // Files from before the key axis_option say so only in a warning.
    if (text.text() == "it was measured with --axis, and such a run does not stand for the gate") {
      read.used_axis_option = true;
    } else {
      read.warnings.push_back({text.text(), code});
    }
  }
}

void write_judged(json& object, const judged& item) {
  const auto& measured = item.result;
  write_identity(object, measured);
  put(object, "device", measured.device);
  write_verdict(object, item);
  put(object, "test_case", measured.test_case);
  put(object, "file", measured.file);
  if (measured.line > 0) object["line"] = measured.line;
  for (const auto& [of, place] : measured.lines) {
    object["lines"][key_of(of)] = {{"file", place.file}, {"line", place.line}};
  }
  if (const auto& earlier = measured.earlier) {
    object["earlier"]["device"] = earlier->device;
    if (earlier->entry) object["earlier"]["kernel"] = json_of_kernel(*earlier->entry);
  }
  for (const auto& row : side_by_side(item))
    object["classes"].push_back({{"title", row.title}, {"before", row.before}, {"now", row.now}});
  if (measured.seconds > 0) object["cost_s"] = json_number(measured.seconds, 3);
  if (const auto* failure = measured.failure()) object["error"] = failure->why;
  if (const auto* skip = measured.skip()) {
    object["skipped"] = skip->why;
    put(object, "required", skip->required);
  }
  if (measured.limit) object["limit"] = *measured.limit;
  put(object, "axis_option", measured.used_axis_option);
  write_warnings(object, measured.warnings);
  put(object, "lacked", measured.missing_evidence);
  put(object, "command", measured.program);
  write_details(object, measured, false);
  put(object, "peak_bytes_per_s", core::json_of(measured.peak_bytes_per_s));
  put(object, "counters", core::json_of(measured.counters));
  if (!measured.runs().empty()) {
    object[keys_for(measured.headline).value] = headline_number(measured.headline, typical_value(measured));
    put(object, "throughput", json_of(throughput_of(measured)));
  }
  if (item.baseline) object["baseline"] = core::json_of(*item.baseline);
  auto& runs = object["runs"] = json::array();
  for (const auto& taken : measured.runs()) runs.push_back(json_of(taken, measured.headline));
}

json document_of(const judged& item) {
  json document = {{"format", result_format}, {"version", result_version}};
  write_judged(document, item);
  return document;
}

}  // namespace

result read_result(const field& unnamed) {
  const field object(unnamed.raw(), formatted("{} ({})", unnamed.place(), unnamed.at("name").text()));
  result read;
  static_cast<description&>(read) = read_description(object);
  read.device = object.text_or("device");
  read.test_case = object.text_or("test_case");
  read.file = object.text_or("file");
  if (const auto line = object.find("line")) read.line = static_cast<int>(line->integer());
  if (const auto lines = object.find("lines")) {
    for (const auto& [key, place] : lines->members()) {
      if (const auto of = quantity_with_key(key))
        read.lines[*of] = {place.at("file").text(), place.at("line").integer()};
    }
  }
  if (const auto earlier = object.find("earlier")) {
    read.earlier = {earlier->at("device").text(), std::nullopt};
    if (const auto kernel = earlier->find("kernel")) read.earlier->entry = read_kernel(*kernel, read.id.target);
  }
  read.seconds = object.optional_non_negative("cost_s").value_or(0);
  read.rerun = object.text_or("rerun");
  if (auto limit = object.text_or("limit"); !limit.empty()) read.limit = std::move(limit);
  read.used_axis_option = object.flag_or_false("axis_option");
  read_warnings(read, object);
  for (const auto& why : object.items_at("lacked")) read.missing_evidence.push_back(why.text());
  read.program = object.text_or("command");
  read.peak_bytes_per_s = object.optional_positive("peak_bytes_per_s");
  read.counters = object.numbers_by_key("counters");
  for (const auto& item : object.at("runs").items()) read.runs_to_change().push_back(read_run(item, read));
  if (auto why = object.text_or("skipped"); !why.empty()) read.state = skipped{why, object.flag_or_false("required")};
  if (auto why = object.text_or("error"); !why.empty()) read.state = failed{why};
  summarise(read, unnamed.place());
  return read;
}

fs::path test_case_folder(const fs::path& results, const std::string& target, const std::string& test_case) {
  return results / path_part(target) / path_part(test_case);
}

fs::path result_path(const fs::path& results, const result& measured) {
  // path_part() escapes '+', so no two pairs of label and series give one name.
  const auto& id = measured.id;
  const auto series = id.series.empty() ? "" : '+' + path_part(id.series);
  const auto stem = id.label.empty() ? "+test" + series : path_part(id.label) + series;
  return test_case_folder(results, id.target, measured.test_case) / (stem + ".json");
}

std::string trace_path(const fs::path& results, const judged& item) {
  return leaves_a_trace(item) ? result_path(results, item.result).replace_extension(trace_extension) : fs::path();
}

void write_result(const fs::path& results, const judged& item) {
  if (leaves_a_trace(item)) write_trace(trace_path(results, item), item);
  write_file(result_path(results, item.result), readable_json(document_of(item)));
}

std::string result_line(const result& measured) {
  auto object = json::object();
  write_judged(object, {measured, std::nullopt, {}, ""});
  return compact_json(object);
}

void write_verdicts(const fs::path& path, const gate_report& report) {
  json head = {{"format", verdicts_format},   {"version", result_version},
               {"holds", report.holds()},     {"strict", report.strict},
               {"problems", report.problems}, {"baseline_changes", report.baseline_changes}};
  if (const auto changed = machine_code_changed(report)) head["machine_code_changed"] = *changed;
  if (const auto all = overall_of(report.results)) head["overall"] = json_of(*all);
  // A result at a time, since the tree of all of them would take several times their memory.
  write_file(path, [&](std::ostream& out) {
    auto opening = compact_json(head);
    opening.pop_back();
    out << opening << ",\"results\":[";
    const auto ranks = ranks_of(report.results);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      auto object = json::object();
      write_judged(object, report.results[i]);
      object["rank"] = ranks[i];
      out << (i == 0 ? "\n" : ",\n") << compact_json(object);
    }
    out << "\n]}\n";
  });
}

std::vector<result> read_cugate_results(const field& root) {
  const auto format = root.at("format").text();
  if (format != result_format && format != verdicts_format) root.fail(formatted("holds {}, not results", format));
  root.require_version(result_version);
  if (format == result_format) return {read_result(root)};
  std::vector<result> results;
  for (const auto& item : root.at("results").items()) results.push_back(read_result(item));
  return results;
}

}  // namespace cugate::core
