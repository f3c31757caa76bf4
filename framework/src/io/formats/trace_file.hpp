// How the collector, inside another program, tells the tool what it sees: a line at a time, so that a crash loses
// little. Both ends come from one build, so no promise attaches.
#pragma once

#include <string>

#include "core/model/activity.hpp"

namespace cugate::core {

/// Names the folder in which each process writes its trace.
constexpr const char* trace_variable = "CUGATE_INTERNAL_TRACE";

std::string activity_line(const activity& record);
std::string timed_line(std::int64_t start_step, std::int64_t stop_step);
std::string code_line(const std::string& symbol, const std::string& hash);
std::string fault_line(const std::string& why);

/// Each place in the code is written once, and then by its number.
class trace_writer {
 public:
  std::string lines_of(const host_activity& done);

 private:
  std::size_t number_of(const std::shared_ptr<const code_place>& place, std::string& lines);

  std::map<std::shared_ptr<const code_place>, std::size_t> numbers_;
};

/// A line that makes no sense becomes the trace's fault.
process_trace parse_trace(const std::string& text);

}  // namespace cugate::core
