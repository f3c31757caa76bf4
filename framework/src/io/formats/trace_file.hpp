// How the collector, inside another program, tells the tool what it sees: a line at a time, so that a crash loses
// little. Both ends come from one build, so no promise attaches.
#pragma once

#include <string>
#include <unordered_map>

#include "core/explanation/arguments.hpp"
#include "core/model/activity.hpp"

namespace cugate::core {

/// Names the folder in which each process writes its trace.
constexpr const char* trace_variable = "CUGATE_INTERNAL_TRACE";

std::string activity_line(const activity& record);
std::string timed_line(std::int64_t start_step, std::int64_t stop_step);
std::string code_line(const std::string& symbol, const std::string& hash, const std::string& module_file);
std::string fault_line(const std::string& why);

/// Each place in the code, and each set of arguments, is written once, and then by its number.
class trace_writer {
 public:
  std::string lines_of(const host_activity& done);
  /// Nothing once too many launches have differed.
  std::string lines_of(std::int64_t step, const raw_launch& given, const pointer_test& as_pointer);

 private:
  std::size_t number_of(const std::shared_ptr<const code_place>& place, std::string& lines);

  std::map<std::shared_ptr<const code_place>, std::size_t> numbers_;
  std::unordered_map<std::string, std::size_t> launches_;
  std::size_t launch_bytes_ = 0;
};

/// A line that makes no sense becomes the trace's fault.
process_trace parse_trace(const std::string& text);

}  // namespace cugate::core
