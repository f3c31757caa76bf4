#include "drive/project/cmake_build.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>
#include <utility>

#include "drive/project/build_tree.hpp"
#include "drive/project/configure_options.hpp"
#include "io/formats/manifest.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// As opposed to a script or an interpreter.
bool is_made_by_a_target(const fs::path& program, const build_options& build) {
  if (program.is_relative()) return false;
  if (!fs::exists(program)) return true;
  std::string start(4, ' ');
  std::ifstream(program).read(start.data(), 4);
  const auto real = fs::canonical(program);
  return start == "\177ELF" && (is_below(fs::canonical(build.folder), real) ||
                                is_below(checkout_of(fs::weakly_canonical(read_build(build).location.source())), real));
}

}  // namespace

command cmake_command(const cmake_cache& head, std::vector<std::string> arguments) {
  const auto cmake = head["CMAKE_COMMAND"];
  arguments.insert(arguments.begin(), fs::exists(cmake) ? cmake : "cmake");
  command call{std::move(arguments), {}, std::chrono::hours(12)};
  return apart_from_callers_repository(std::move(call));
}

std::string first_error(const std::string& output) {
  const auto lines = split(output, '\n');
  const auto found = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return contains(line, "error:") || contains(line, "CMake Error") || contains(line, "undefined reference") ||
           contains(line, "Permission denied");
  });
  if (lines.empty()) return "";
  // CMake says where, and on the next line what.
  const bool goes_on = found != lines.end() && found->back() == ':' && found + 1 != lines.end();
  return one_line((found == lines.end() ? lines.back() : goes_on ? *found + found[1] : *found).substr(0, 400));
}

void require_success(const process_result& ended, const std::string& failure, const fs::path& log) {
  if (ended.succeeded()) return;
  write_file(log, ended.out + ended.err);
  const auto cause = ended.exit_status ? first_error(ended.out + ended.err) : "cmake " + ended.ending;
  throw input_error(formatted("{}: {}\nThe whole output is in {}", failure, cause, display_path(log)));
}

std::vector<std::string> with_what_they_may_run(const build_options& build, std::vector<std::string> targets) {
  const auto top = fs::weakly_canonical(build.folder).string();
  const auto leads_into_it = [&top](const auto& variable) { return contains(variable.second.value_or(""), top); };
  const auto declared = read_build(build).targets;
  const auto is_script = [&](const target& one) {
    return !one.is_kernel_check() && std::count(targets.begin(), targets.end(), one.name) != 0 &&
           !is_made_by_a_target(one.command.front(), build);
  };
  if (std::any_of(build.variables.begin(), build.variables.end(), leads_into_it) ||
      std::any_of(declared.begin(), declared.end(), is_script))
    targets.emplace_back("all");
  return targets;
}

command build_command(const build_options& build, const std::vector<std::string>& targets) {
  const cmake_cache cache(build.folder);
  auto make = cmake_command(cache, {"--build", build.folder});
  make.variables.insert(build.variables.begin(), build.variables.end());
  make.variables.merge(preset_variables(cache));
  if (!build.config.empty()) make.words.insert(make.words.end(), {"--config", build.config});
  if (contains(cache["CMAKE_GENERATOR"], "Makefiles") && std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr)
    make.words.push_back(formatted("-j{}", std::max(1U, std::thread::hardware_concurrency())));
  make.words.emplace_back("--target");
  make.words.insert(make.words.end(), targets.begin(), targets.end());
  return make;
}

void build_targets(const build_options& build, const std::vector<std::string>& targets, const std::string& failure,
                   const fs::path& log) {
  require_success(run_process(build_command(build, with_what_they_may_run(build, targets))), failure, log);
}

void bring_up_to_date(const build_options& build) {
  const auto tree = read_build(build);
  if (!tree.can_be_built) {
    std::cerr << printable(formatted("warning: {} was built elsewhere, so it is not rebuilt, and may be out of date",
                                     build.folder))
              << '\n';
    return;
  }
  std::set<std::string> targets;
  for (const auto& one : tree.targets) targets.insert(one.name);
  build_targets(build, {targets.begin(), targets.end()}, build.folder + " is out of date, and rebuilding it failed",
                private_folder(build.folder) / "build.log");
}

build_tree read_current_build(const build_options& build) {
  bring_up_to_date(build);
  return read_build(build);
}

}  // namespace cugate::core
