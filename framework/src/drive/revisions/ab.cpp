#include "drive/revisions/ab.hpp"

#include <iostream>
#include <utility>

#include "drive/gate/check.hpp"
#include "drive/gate/paired.hpp"
#include "drive/project/next_commands.hpp"
#include "drive/revisions/command_builds.hpp"
#include "drive/revisions/commit_range.hpp"
#include "drive/revisions/led_command.hpp"
#include "drive/revisions/revision_builds.hpp"
#include "drive/revisions/variables.hpp"
#include "support/errors.hpp"
#include "support/git.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

struct two_builds {
  built_tests base;
  built_tests head;
  std::string base_option;           // how a command names this base
  std::vector<std::string> notes{};  // on what the base is
};

tree_folders folders_of(const build_options& build, const build_options& rival) {
  const auto source = fs::weakly_canonical(read_build(build).location.source());
  const auto other = fs::weakly_canonical(read_build(rival).location.source());
  const bool are_copies_in_one_checkout = source != other && checkout_of(source) == checkout_of(other);
  return {are_copies_in_one_checkout ? source : checkout_of(source), fs::canonical(build.folder)};
}

// One of two trees that the user built. No variable may lead it to the other, its rival.
class users_tree {
 public:
  users_tree(const build_options& build, const build_options& rival, const char* rival_side)
      : build_(build), rival_side_(rival_side), folders_(folders_of(build, rival)), rival_(folders_of(rival, build)) {
    bring_up_to_date(with_variables(stage::building, {}));
  }

  const tree_folders& folders() const { return folders_; }

  built_tests tests(variable_changes changes, const name_filter& wanted, const settings& given) const {
    for (const auto& [name, value] : preset_variables(cmake_cache(build_.folder))) changes.erase(name);
    const auto build = with_variables(stage::measuring, std::move(changes));
    refuse_rivals_library(build.variables);
    const auto tree = read_build(build);
    // Two trees of one checkout share its scripts by right.
    if (folders_.checkout == rival_.folders().checkout) return list_all(tree, given);
    const kept_paths none;
    built_tests built;
    for (const auto& one : tree.targets)
      built.push_back(list_configured({rival_, none, folders_, build_.folder, built_by::cmake, rival_side_}, tree, one,
                                      wanted, given));
    return built;
  }

 private:
  build_options with_variables(stage when, variable_changes changes) const {
    changes.merge(variables_of_tree(cmake_cache(build_.folder)));
    const auto is_lent = [this](const fs::path& path) { return rival_.is_loose(path); };
    return {build_.folder, build_.config, variables_for(folders_, rival_, changes, when, is_lent), build_.axes};
  }

  void refuse_rivals_library(const variable_changes& changes) const {
    for (const auto& [name, value] : variables_in_force(rival_, changes)) {
      for (const auto& named : paths_in(value)) {
        const auto path = rival_.resolved(named);
        if (is_below(folders_.build, path) || !is_below(rival_.folders().build, path)) continue;
        if (!contains(path.filename().native(), ".so") || !fs::is_regular_file(path)) continue;
        throw input_error(
            formatted("{} names {}, which {} lacks, so both sides would load one copy; build it there too", name,
                      display_path(path), build_.folder));
      }
    }
  }

  build_options build_;
  const char* rival_side_;
  tree_folders folders_;
  head_files rival_;
};

two_builds built_by_user(const ab_request& request, const settings& given) {
  auto of_base = request.tree;
  of_base.folder = request.base;
  const users_tree base(of_base, request.tree, "head"), head(request.tree, of_base, "base");
  const name_filter wanted(request.only);
  two_builds both{base.tests({}, wanted, given), {}, "--base " + shell_word(request.base)};
  both.head = head.tests(own_code_first(head.folders(), base.folders(), variables_of(both.base)), wanted, given);
  return both;
}

// The command of a benchmark, in the user's folder and in another checkout that the user built.
two_builds checkouts_of_user(const ab_request& request, const settings& given) {
  require_folder(request.base, "--base");
  const auto& start = request.benchmark->folder;
  const auto named = fs::canonical(request.base);
  if (named == start) throw input_error("--base is the head's own folder, so both sides would run the same files");
  const bool are_in_one_checkout = checkout_of(named) == checkout_of(start);
  const auto top = are_in_one_checkout ? start : checkout_of(start);
  const auto other = are_in_one_checkout ? named : checkout_of(named);
  const head_files head({top, top}), base({other, other});
  const kept_paths none;
  const name_filter wanted(request.only);
  auto in_base = *request.benchmark;
  if (named != other) in_base.folder = named;
  return {{list_led({head, none, base.folders(), request.base, built_by::user}, in_base, true, wanted, given)},
          {list_led({base, none, head.folders(), "the head", built_by::user, "base"}, *request.benchmark, true, wanted,
                    given)},
          "--base " + shell_word(request.base)};
}

void add_note(two_builds& both, std::string note) {
  std::cerr << printable("note: " + note) << '\n';
  both.notes.push_back(std::move(note));
}

// Returns the commit.
std::string choose_base(const fs::path& repository, const std::string& revision, two_builds& both) {
  const auto [commit, is_earlier] = base_commit_for(repository, revision);
  both.base_option = "--base-rev " + lasting_name(commit);
  if (is_earlier) {
    add_note(both, formatted("{} has commits that HEAD lacks, so the base is where the two part: {}", revision,
                             described_commit(repository, commit)));
  }
  return commit;
}

two_builds built_by_command(command_builds& builds, const ab_request& request) {
  two_builds both;
  const auto commit = choose_base(builds.repository(), request.base_revision, both);
  both.base =
      builds.build(side::base, commit, name_filter(request.only));  // first, since it is the one that is watched
  both.head = builds.build_head();
  return both;
}

two_builds built_by_cmake(revision_builds& builds, const ab_request& request) {
  two_builds both;
  const auto commit = choose_base(builds.repository(), request.base_revision, both);
  const auto& head = request.tree.folder;
  both.head = builds.build_head();
  if (const auto disputed = builds.disputed_at(side::base, commit); !disputed.empty()) {
    const auto& setting = disputed.front();
    throw input_error(formatted(
        "{0} has {1}={2}, which no command line set, and the default is '{3}' in your files but '{4}' in {5}.\n"
        "To compare the defaults, configure it afresh, or run: cmake -U{1} {6}\n"
        "To give both sides the head's value, run: cmake {7} {6}",
        head, setting.name, setting.in_head, setting.fresh, setting.in_commit, short_commit(commit), shell_word(head),
        shell_word(formatted("-D{}={}", setting.name, setting.in_head))));
  }
  if (const auto kept = builds.unexplained_settings(); !kept.empty())
    add_note(both, formatted("both sides have these from the cache of {}: {}", head, join(kept, ", ")));

  const bool is_all = request.only.empty() || !request.tree.axes.empty();  // -R may name a point that only --axis makes
  const name_filter wanted(request.only);
  both.base = builds.build(side::base, commit, wanted, is_all ? names{} : targets_matching(both.head, wanted, true));
  builds.match_head_to(both.base, both.head);
  return both;
}

gate_report report_of(two_builds both, const ab_request& request, const pairing& plan, const settings& given) {
  if (!request.tree.axes.empty()) choose_cases({&both.base, &both.head}, plan.wanted);
  auto report = report_on(compare_builds(both.base, both.head, given, plan), given);
  if (report.results.empty() && !request.only.empty())
    throw input_error(formatted("no perf test matches '{}'", request.only));
  const auto head = request.tree.folder.empty() ? "" : " --head " + shell_word(request.tree.folder);
  const auto rerun = request.as_variables() +
                     command_judging_as(given, formatted("ab {}{}{}", both.base_option, head,
                                                         given.policy.gate_advisory ? " --gate-advisory" : ""));
  for (auto& item : report.results) {
    item.result.rerun = rerun + request.as_options(only_test_option(item.result.test_case));
    item.verdict.notes.insert(item.verdict.notes.end(), both.notes.begin(), both.notes.end());
  }
  return report;
}

}  // namespace

gate_report compare_with_base(const ab_request& request, const settings& given) {
  if (request.base.empty() == request.base_revision.empty())
    throw input_error("give one of --base <build tree> and --base-rev <git revision>");
  pairing plan{name_filter(request.only)};
  plan.checks_kernels = true;
  if (!request.base.empty()) {
    return report_of(request.benchmark ? checkouts_of_user(request, given) : built_by_user(request, given), request,
                     plan, given);
  }
  if (request.is_built_by_command()) {
    command_builds builds(request, given);
    return report_of(built_by_command(builds, request), request, plan, given);
  }
  revision_builds builds(request, given);
  return report_of(built_by_cmake(builds, request), request, plan, given);
}

}  // namespace cugate::core
