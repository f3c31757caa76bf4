#include "formats/result_file.hpp"

#include <ostream>

#include "formats/imported.hpp"
#include "formats/model_json.hpp"
#include "statistics/summary.hpp"
#include "statistics/throughput.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* result_format = "cugate-result";
constexpr const char* verdicts_format = "cugate-verdicts";
constexpr int format_version = 1;

json json_of(const run& taken) {
  json object = {{"id", taken.id}};
  put(object, "card", taken.card);
  object["time_us"] = json_number(taken.time_us, 6);
  put(object, "host_us", core::json_of(taken.host_us, 4));
  put(object, "limit_us", core::json_of(taken.limit_us));
  put(object, "busy", taken.busy);
  object["samples_us"] = taken.samples_us;
  put(object, "clocks_mhz", core::json_of(taken.clocks_mhz, 4));
  return object;
}

run read_run(const field& object) {
  run taken;
  taken.id = object.at("id").text();
  taken.card = object.text_or("card");
  taken.host_us = object.optional_non_negative("host_us");
  taken.limit_us = object.optional_positive("limit_us");
  taken.busy = object.flag_or_false("busy");
  taken.samples_us = object.at("samples_us").numbers();
  if (const auto clocks = object.find("clocks_mhz")) taken.clocks_mhz = clocks->numbers();
  return taken;
}

json json_of(const comparison& numbers) {
  const auto percent = [](double share) { return json_number(share * 100, 5); };
  return {{"reference_us", json_number(numbers.reference_us, 6)},
          {"now_us", json_number(numbers.now_us, 6)},
          {"change_percent", percent(numbers.change)},
          {"low_percent", percent(numbers.low)},
          {"high_percent", percent(numbers.high)},
          {"tolerance_percent", percent(numbers.tolerance)},
          {"tolerance_source", numbers.tolerance_source},
          {"detectable_percent", percent(numbers.detectable)},
          {"runs", numbers.runs}};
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
  put(object, "differences", decided.differences);
  put(object, "notes", decided.notes);
  put(object, "rerun", item.result.rerun);
  put(object, "accept", item.accept);
}

void write_judged(json& object, const judged& item) {
  const auto& measured = item.result;
  write_identity(object, measured);
  put(object, "device", measured.device);
  write_verdict(object, item);
  put(object, "test_case", measured.test_case);
  put(object, "file", measured.file);
  if (measured.line > 0) object["line"] = measured.line;
  if (measured.seconds > 0) object["cost_s"] = json_number(measured.seconds, 3);
  put(object, "error", measured.error);
  put(object, "skipped", measured.skipped);
  put(object, "required", measured.required);
  put(object, "limit", measured.limit);
  put(object, "warnings", measured.warnings);
  write_details(object, measured);
  put(object, "peak_bytes_per_s", core::json_of(measured.peak_bytes_per_s));
  put(object, "counters", core::json_of(measured.counters));
  if (!measured.runs.empty()) {
    object["time_us"] = json_number(typical_time_us(measured), 6);
    put(object, "throughput", json_of(throughput_of(measured)));
  }
  if (item.baseline) object["baseline"] = core::json_of(*item.baseline);
  auto& runs = object["runs"] = json::array();
  for (const auto& taken : measured.runs) runs.push_back(json_of(taken));
}

result read_result(const field& unnamed) {
  const field object(unnamed.raw(), formatted("{} ({})", unnamed.place(), unnamed.at("name").text()));
  result measured;
  static_cast<description&>(measured) = read_description(object);
  measured.device = object.text_or("device");
  measured.test_case = object.text_or("test_case");
  measured.file = object.text_or("file");
  if (const auto line = object.find("line")) measured.line = static_cast<int>(line->integer());
  measured.seconds = object.optional_non_negative("cost_s").value_or(0);
  measured.rerun = object.text_or("rerun");
  measured.error = object.text_or("error");
  measured.skipped = object.text_or("skipped");
  measured.required = object.flag_or_false("required");
  measured.limit = object.text_or("limit");
  if (const auto warnings = object.find("warnings")) {
    for (const auto& warning : warnings->items()) measured.warnings.push_back(warning.text());
  }
  measured.peak_bytes_per_s = object.optional_positive("peak_bytes_per_s");
  measured.counters = object.numbers_by_key("counters");
  for (const auto& item : object.at("runs").items()) {
    measured.runs.push_back(read_run(item));
    if (!measured.limit.empty()) item.at("limit_us");
  }
  summarise_as_set_up(measured, unnamed.place());
  return measured;
}

}  // namespace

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

void write_result(const fs::path& results, const judged& item) {
  json document = {{"format", result_format}, {"version", format_version}};
  write_judged(document, item);
  write_file(result_path(results, item.result), readable_json(document));
}

void write_verdicts(const fs::path& path, const gate_report& report) {
  const json head = {{"format", verdicts_format},   {"version", format_version},
                     {"holds", report.holds()},     {"strict", report.strict},
                     {"problems", report.problems}, {"baseline_changes", report.baseline_changes}};
  // A result at a time, since the tree of all of them would take several times their memory.
  write_file(path, [&](std::ostream& out) {
    auto opening = compact_json(head);
    opening.pop_back();
    out << opening << ",\"results\":[";
    for (const auto& item : report.results) {
      auto object = json::object();
      write_judged(object, item);
      out << (&item == &report.results.front() ? "\n" : ",\n") << compact_json(object);
    }
    out << "\n]}\n";
  });
}

std::vector<result> read_cugate_results(const field& root) {
  const auto format = root.at("format").text();
  if (format != result_format && format != verdicts_format) root.fail(formatted("holds {}, not results", format));
  root.require_version(format_version);
  if (format == result_format) return {read_result(root)};
  std::vector<result> results;
  for (const auto& item : root.at("results").items()) results.push_back(read_result(item));
  return results;
}

}  // namespace cugate::core
