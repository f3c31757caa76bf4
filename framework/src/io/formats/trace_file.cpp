#include "io/formats/trace_file.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cstring>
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
      if (std::string file; in >> file) trace.modules[symbol] = file;
      return true;
    } else if (word == "arguments") {
      read_arguments(in);
    } else if (std::pair<std::int64_t, std::size_t> at; word == "given" && in >> at.first >> at.second) {
      if (at.second >= launches_.size()) return false;
      given[at.first] = launches_[at.second];
    } else if (std::pair<std::uint64_t, int> found; word == "pointer" && in >> found.first >> found.second) {
      trace.pointers[found.first] = static_cast<argument_kind>(found.second);
    } else {
      return word == "fault" && std::getline(in >> std::ws, trace.fault);
    }
    return !in.fail();
  }

  process_trace trace;
  std::map<std::int64_t, std::shared_ptr<const raw_launch>> given;  // by step

 private:
  void read_arguments(std::istream& in) {
    std::vector<parameter> parameters;
    std::map<attribute, double> attributes;
    std::string word, bytes;
    for (std::size_t first = 0; in >> word && word != "bytes" && in >> first;) {
      if (word == "p") in >> parameters.emplace_back(parameter{first}).size;
      if (word == "a") in >> attributes[static_cast<attribute>(first)];
    }
    in >> std::quoted(word);
    try {
      bytes = boost::algorithm::unhex(word);
    } catch (const boost::algorithm::hex_decode_error&) {
      in.setstate(std::ios::failbit);
    }
    launches_.push_back(std::make_shared<raw_launch>(
        raw_launch{std::make_shared<std::vector<parameter>>(std::move(parameters)), bytes, attributes}));
  }

  void read_activity(std::istream& in, activity::kind what) {
    activity record{what};
    in >> record.step >> record.start_ns >> record.end_ns >> record.stream >> record.graph_node >>
        std::quoted(record.range) >> std::quoted(record.name);
    if (what == activity::kind::kernel) {
      for (auto& side : record.grid) in >> side;
      for (auto& side : record.block) in >> side;
      in >> record.registers >> record.shared_bytes >> record.local_bytes;
      if (!in.eof()) in >> record.carveout_percent >> record.cache_preference >> record.cluster_blocks;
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
  std::vector<std::shared_ptr<const raw_launch>> launches_;
};

}  // namespace

std::string activity_line(const activity& record) {
  const auto common = formatted("{} {} {} {} {} {} {} {}", activity_words.at(static_cast<std::size_t>(record.what)),
                                record.step, record.start_ns, record.end_ns, record.stream, record.graph_node,
                                in_quotes(record.range), in_quotes(record.name));
  if (record.what != activity::kind::kernel) return formatted("{} {} {:d}\n", common, record.bytes, record.is_pageable);
  const auto shape = [](const auto& sides) { return formatted("{} {} {}", sides[0], sides[1], sides[2]); };
  return formatted("{} {} {} {} {} {} {} {} {}\n", common, shape(record.grid), shape(record.block), record.registers,
                   record.shared_bytes, record.local_bytes, record.carveout_percent, record.cache_preference,
                   record.cluster_blocks);
}

std::string timed_line(std::int64_t start_step, std::int64_t stop_step) {
  return formatted("timed {} {}\n", start_step, stop_step);
}

std::string code_line(const std::string& symbol, const std::string& hash, const std::string& module_file) {
  return formatted("code {} {} {}\n", hash, in_quotes(symbol), module_file);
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

std::string trace_writer::lines_of(std::int64_t step, const raw_launch& given, const pointer_test& as_pointer) {
  constexpr std::size_t most_launch_bytes = std::size_t{16} << 20;
  std::string layout;
  for (const auto& [offset, size] : *given.parameters) layout += formatted(" p {} {}", offset, size);
  for (const auto& [which, value] : given.attributes) layout += formatted(" a {} {}", static_cast<int>(which), value);
  auto key = layout + '\n' + given.bytes;
  if (const auto known = launches_.find(key); known != launches_.end())
    return formatted("given {} {}\n", step, known->second);
  if (launch_bytes_ > most_launch_bytes) return "";
  auto lines = formatted("arguments{} bytes \"{}\"\ngiven {} {}\n", layout, boost::algorithm::hex(given.bytes), step,
                         launches_.size());
  launches_.emplace(std::move(key), launches_.size());
  for (std::size_t at = 0; at + sizeof(std::uint64_t) <= given.bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t value = 0;
    std::memcpy(&value, given.bytes.data() + at, sizeof value);
    if (const auto kind = as_pointer(value)) lines += formatted("pointer {} {}\n", value, static_cast<int>(*kind));
  }
  launch_bytes_ += lines.size();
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
  for (auto& [step, record] : reader.trace.activities) {
    if (record.graph_node == 0 && reader.given.count(step) != 0) record.given = reader.given.at(step);
  }
  return std::move(reader.trace);
}

}  // namespace cugate::core
