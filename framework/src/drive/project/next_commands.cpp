#include "drive/project/next_commands.hpp"

#include "io/formats/googletest.hpp"
#include "present/exact_options.hpp"
#include "present/message.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* reason_to_give = " --reason \"...\"";

std::string exactly(const std::string& name) { return shell_word(formatted("^{}$", regex_literal(name))); }

// A tool that is not where it was at build time is left to PATH.
std::string tool_word(const fs::path& tool) {
  return fs::exists(tool) ? program_word(tool) : shell_word(tool.filename().string());
}

}  // namespace

next_commands::next_commands(const build_tree& tree, const settings& given, baseline_lookup& baselines,
                             const fs::path& tool)
    : tree_(tree),
      given_(given),
      baselines_(baselines),
      tool_(given.as_command_prefix() + (tree.is_bare ? "cugate" : tool_word(tool))) {}

std::string next_commands::bare_command(const char* verb, const std::string& options) const {
  const auto& only = tree_.targets.front();
  return formatted("{} {}{}", tool_, verb, benchmark_options_of(only, options));
}

std::string next_commands::rerun(const target& owner, const std::string& test_case,
                                 const std::string& ctest_name) const {
  if (tree_.is_bare && owner.baselines.empty()) return bare_command("run", only_test_option(test_case));
  if (tree_.is_bare) return bare_command("check", " --only " + exactly(test_case));
  const bool is_worker = owner.kind == googletest_kind;
  // CTest knows only the values in the source, and a case of a group may share its name with a test of the project's
  // own.
  if (is_worker && (owner.group != grouping::test || !owner.axes.empty()))
    return given_.as_command_prefix() + command_for_case(owner.command.front(), test_case, owner.axes);
  const auto name = !is_worker ? owner.as_one_case().name : ctest_name.empty() ? test_case : ctest_name;
  return formatted("{}ctest --test-dir {}{} --output-on-failure{}", given_.as_command_prefix(),
                   shell_word(display_path(tree_.location.build())), config_option(tree_.config),
                   only_test_option(name));
}

void next_commands::offer_baseline(judged& item, const target& owner) const {
  const auto& measured = item.result;
  const auto kind = item.verdict.kind;
  if (owner.baselines.empty() || measured.device.empty() || kind == outcome::error) return;
  const auto& folder = baselines_.store_for(owner.baselines, measured.device).folder();
  const auto only_it = id_option(measured.device, measured.id) + reason_to_give;
  const auto only_its_test = only_test_option(measured.test_case);

  // A lenient run has measured it once, which makes a poor baseline.
  const bool unrecorded = kind == outcome::no_baseline || kind == outcome::not_comparable;
  if (!tree_.is_bare && unrecorded && !baselines_.rules().strict && !measured.setup.debug_build) {
    const auto record =
        formatted("{} record --test-dir {}{}{}", tool_, shell_word(display_path(tree_.location.build())),
                  config_option(tree_.config), folder == owner.baselines ? "" : " --local");
    if (kind == outcome::no_baseline) item.record_new = record + " --new";
    item.accept = kind == outcome::no_baseline ? item.record_new + only_its_test : record + only_its_test + only_it;
    return;
  }
  // A baseline is of the values in the source.
  if (measured.used_axis_option) return;
  offer_accept(item, formatted("{} accept {}", tool_, shell_word(display_path(tree_.location.results()))), folder);
  // A bare command leaves no results to accept.
  if (!tree_.is_bare || item.accept.empty()) return;
  item.accept =
      bare_command("record", kind == outcome::no_baseline ? " --new" + only_its_test : only_its_test + only_it);
  if (!item.accept_passing.empty())
    item.accept_passing = bare_command("record", formatted(" --passing{}", reason_to_give));
}

std::string benchmark_options_of(const target& bare, const std::string& more) {
  auto options =
      formatted("{} --benchmark {} --format {}{}{} --",
                bare.baselines.empty() ? "" : " --baselines " + shell_word(bare.baselines.string()),
                shell_word(bare.name), bare.kind, bare.needs_gpu || bare.is_kernel_check() ? "" : " --host", more);
  for (const auto& word : bare.command) options += ' ' + shell_word(word);
  return options;
}

std::string config_option(const std::string& config) { return config.empty() ? "" : " -C " + shell_word(config); }

std::string only_test_option(const std::string& test) { return " -R " + exactly(test); }

}  // namespace cugate::core
