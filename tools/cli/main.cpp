#include <iostream>

#include "commands.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

int main(int argc, char** argv) try {
  using namespace cugate::cli;
  command_line line(CUGATE_VERSION);
  for (const auto add : {add_run, add_record, add_accept, add_check, add_ab, add_bisect, add_audit, add_prune,
                         add_rename, add_tolerance_command, add_show, add_history, add_ctest_step, add_reference}) {
    add(line);
  }
  const int status = line.run(argc, argv);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the output; is the disk full?");
  return status;
} catch (const std::exception& failure) {
  for (const auto& line : cugate::core::split(cugate::core::formatted("cugate: {}", failure.what()), '\n')) {
    std::cerr << cugate::core::printable(line) << '\n';
  }
  return cugate::cli::wrong_usage;
}
