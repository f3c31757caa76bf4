#include "io/formats/trace_file.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "support/text.hpp"

namespace cugate::core {
namespace {

// In the order of activity::kind.
constexpr std::array<std::string_view, 4> activity_words = {"kernel", "copy", "memset", "page_faults"};

std::string in_quotes(const std::string& text) {
  return '"' + replace_all(replace_all(one_line(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

class trace_reader {
 public:
  bool read_line(std::istream& in) {
    std::string word;
    in >> word;
    if (const auto* kind = std::find(activity_words.begin(), activity_words.end(), word);
        kind != activity_words.end()) {
      read_activity(in, static_cast<activity::kind>(kind - activity_words.begin()));
    } else if (word == "call") {
      auto& made = trace.driver_calls.emplace_back();
      int what = 0;
      in >> what >> made.start_us >> made.end_us >> made.step >> made.thread >> made.name >>
          std::quoted(made.counted_as);
      made.what = static_cast<driver_call::kind>(what);
      made.place = read_number_of_place(in);
    } else if (word == "range") {
      auto& range = trace.ranges.emplace_back();
      in >> range.start_us >> range.end_us >> range.thread >> std::quoted(range.name);
    } else if (word == "sample") {
      auto& sample = trace.samples.emplace_back();
      in >> sample.at_us >> sample.weight_us;
      return (sample.place = read_number_of_place(in)) != nullptr;
    } else if (word == "place") {
      code_place place;
      in >> std::quoted(place.function) >> std::quoted(place.file) >> place.line >> std::quoted(place.callee) >>
          std::quoted(place.called_from) >> place.is_in_cuda;
      places_.push_back(std::make_shared<code_place>(std::move(place)));
    } else if (std::pair<std::int64_t, std::int64_t> steps; word == "timed" && in >> steps.first >> steps.second) {
      trace.timed.insert(steps);
    } else if (std::string symbol; word == "code" && in >> word >> std::quoted(symbol)) {
      trace.code[symbol] = word;
    } else {
      return word == "fault" && std::getline(in >> std::ws, trace.fault);
    }
    return !in.fail();
  }

  process_trace trace;

 private:
  void read_activity(std::istream& in, activity::kind what) {
    activity record{what};
    in >> record.step >> record.start_ns >> record.end_ns >> record.stream >> record.graph_node >>
        std::quoted(record.range) >> std::quoted(record.name);
    if (what == activity::kind::kernel) {
      for (auto& side : record.grid) in >> side;
      for (auto& side : record.block) in >> side;
      in >> record.registers >> record.shared_bytes >> record.local_bytes;
    } else {
      in >> record.bytes >> record.is_pageable;
    }
    if (what == activity::kind::page_faults) {
      if (record.is_timed()) trace.page_faults.push_back(std::move(record));
      return;
    }
    if (in && !record.is_timed()) trace.fault = "CUPTI lost the time of an activity";
    trace.activities.emplace(record.step, record);
  }

  std::shared_ptr<const code_place> read_number_of_place(std::istream& in) const {
    std::size_t number = 0;
    in >> number;
    return number < places_.size() ? places_[number] : nullptr;
  }

  std::vector<std::shared_ptr<const code_place>> places_{nullptr};
};

}  // namespace

std::string activity_line(const activity& record) {
  const auto common = formatted("{} {} {} {} {} {} {} {}", activity_words.at(static_cast<std::size_t>(record.what)),
                                record.step, record.start_ns, record.end_ns, record.stream, record.graph_node,
                                in_quotes(record.range), in_quotes(record.name));
  if (record.what != activity::kind::kernel) return formatted("{} {} {:d}\n", common, record.bytes, record.is_pageable);
  const auto shape = [](const auto& sides) { return formatted("{} {} {}", sides[0], sides[1], sides[2]); };
  return formatted("{} {} {} {} {} {}\n", common, shape(record.grid), shape(record.block), record.registers,
                   record.shared_bytes, record.local_bytes);
}

std::string timed_line(std::int64_t start_step, std::int64_t stop_step) {
  return formatted("timed {} {}\n", start_step, stop_step);
}

std::string code_line(const std::string& symbol, const std::string& hash) {
  return formatted("code {} {}\n", hash, in_quotes(symbol));
}

std::string fault_line(const std::string& why) { return formatted("fault {}\n", one_line(why)); }

std::string trace_writer::lines_of(const host_activity& done) {
  std::string lines;
  for (const auto& made : done.driver_calls) {
    const auto place = number_of(made.place, lines);
    lines += formatted("call {} {:.3f} {:.3f} {} {} {} {} {}\n", static_cast<int>(made.what), made.start_us,
                       made.end_us, made.step, made.thread, made.name, in_quotes(made.counted_as), place);
  }
  for (const auto& range : done.ranges)
    lines +=
        formatted("range {:.3f} {:.3f} {} {}\n", range.start_us, range.end_us, range.thread, in_quotes(range.name));
  for (const auto& sample : done.samples) {
    const auto place = number_of(sample.place, lines);
    lines += formatted("sample {:.3f} {:.3f} {}\n", sample.at_us, sample.weight_us, place);
  }
  return lines;
}

std::size_t trace_writer::number_of(const std::shared_ptr<const code_place>& place, std::string& lines) {
  if (!place) return 0;
  const auto [known, is_new] = numbers_.try_emplace(place, numbers_.size() + 1);
  if (is_new) {
    lines += formatted("place {} {} {} {} {} {:d}\n", in_quotes(place->function), in_quotes(place->file), place->line,
                       in_quotes(place->callee), in_quotes(place->called_from), place->is_in_cuda);
  }
  return known->second;
}

process_trace parse_trace(const std::string& text) {
  trace_reader reader;
  std::istringstream in;
  for (const auto& line : split(text, '\n')) {
    in.clear();
    in.str(line);
    if (!reader.read_line(in))
      reader.trace.fault = formatted("the collector's trace is damaged at '{}'", line.substr(0, 60));
    if (!reader.trace.fault.empty()) break;
  }
  return std::move(reader.trace);
}

}  // namespace cugate::core
