#include <iostream>

#include "commands.hpp"
#include "core/comparison/reasons.hpp"
#include "drive/revisions/bisection.hpp"
#include "present/message.hpp"
#include "publish.hpp"
#include "support/git.hpp"
#include "support/git_log.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::cli {

struct bisect_options : bisect_request {
  benchmark_options command;
  std::string tolerance;
};

namespace {

constexpr int commit_found = 0;
constexpr int no_commit_found = 1;

void say(const std::string& line) { std::cout << printable(line) << std::endl; }

std::string slowdown_text(const commit_change& found) {
  return found.numbers ? interval_text(*found.numbers) : "over the time limit";
}

void print_start(const bisection& run, const bisect_start& found, const bisect_options& options) {
  for (const auto& setting : found.left_to_commits) {
    say(formatted(
        "Each commit has its own default for {0}, since that changed. {1} has {0}={2}, which no command line set.",
        setting.name, options.tree.folder, setting.in_head));
  }
  if (!found.unexplained_settings.empty())
    say(formatted("Each commit has these from the cache of {}: {}", options.tree.folder,
                  join(found.unexplained_settings, ", ")));
  say(formatted("{} against {}:", short_commit(run.bad()), short_commit(run.good().commit)));
  for (const auto& item : found.compared) say("  " + verdict_line(item));
  if (found.followed) return say("Following " + found.followed->item.result.name);
  say(formatted(
      "{} is not clearly slower than {}, so there is no commit to find. A smaller --tolerance finds smaller changes.",
      options.bad, options.good));
  if (found.leaves_out_changes)
    say("Changes that are not committed were left out; cugate ab --base-rev measures those.");
}

void print_tried(const bisection& run, const tried_commit& tried) {
  if (!tried.change) return say("  skipped  " + split(tried.why_skipped, '\n').front());
  const auto& found = *tried.change;
  if (tried.is_after_a_step) {
    return say(formatted("{} against {} is still {}", short_commit(tried.commit), short_commit(tried.against),
                         slowdown_text(found)));
  }
  say(formatted("  {:<8} {}  {}{}", found.is_slower() ? "slow" : "fast", slowdown_text(found),
                described_commit(run.repository(), tried.commit), found.is_doubtful() ? "  (doubtful)" : ""));
}

void print_step(const fs::path& repository, const slowdown_step& step) {
  const auto& commit = step.suspects.front();
  const auto& name = step.alone.item.result.name;
  if (!step.alone.is_clearly_slower()) {
    say(formatted("{} passes the tolerance at {}", name, described_commit(repository, commit)));
    return say(formatted("That is {} against {}, so it is not clearly to blame by itself.", slowdown_text(step.alone),
                         short_commit(step.before)));
  }
  if (step.suspects.size() == 1) {
    say(formatted("The commit that made {} slower is {}", name, described_commit(repository, commit, "%s (%an, %as)")));
    if (find_commit(repository, commit + "^2")) say("It is a merge, and neither of its parents is as slow.");
  } else {
    say(formatted("One of these {} commits made {} slower. Only the first could be measured:", step.suspects.size(),
                  name));
    for (const auto& suspect : step.suspects) say("  " + described_commit(repository, suspect));
  }
  std::cout << '\n' << verdict_message(step.alone.item) << std::endl;
}

void print_steps(const bisection& run, const commit_change& whole, const found_steps& found) {
  if (found.is_contradicted()) {
    std::cout << '\n';
    say("The search and the last runs disagree, so the test may be too noisy, or its steps too small, to bisect.");
  } else if (found.steps.size() > 1 || found.has_small_steps) {
    std::cout << '\n';
    say(formatted("The slowdown{} came in several steps.{}",
                  whole.numbers ? " of " + change_text(*whole.numbers, whole.numbers->change) : "",
                  found.has_small_steps && !found.is_cut_short ? " A smaller --tolerance finds the small ones." : ""));
  }
  if (found.is_cut_short)
    say("For those after these, run: " + run.command_for(found.steps.back().suspects.front(), run.bad()));
  for (const auto& step : found.steps) {
    std::cout << '\n';
    print_step(run.repository(), step);
  }
}

}  // namespace

int bisect(const bisect_options& options, const core::settings& given) {
  bisect_request request = options;
  if (options.command.format == kernels_kind)
    throw input_error("bisect follows a time, and --format kernels has none; use cugate ab");
  if (options.command.is_given()) {
    request.benchmark = options.command.as_target();
  } else if (options.tree.folder.empty() || options.only.empty()) {
    throw input_error("give --test-dir and --tests-regex, or --benchmark and its command");
  }
  bisection run(request, with_tolerance(given, options.tolerance));
  if (run.good().is_earlier) {
    say(formatted("{} is not an ancestor of {}, so the search starts where they part: {}", options.good, options.bad,
                  described_commit(run.repository(), run.good().commit)));
  }
  const auto start = run.start();
  print_start(run, start, options);
  if (!start.followed) return no_commit_found;
  const auto found = run.search(*start.followed, [&run](const tried_commit& tried) { print_tried(run, tried); });
  print_steps(run, *start.followed, found);
  return found.is_confirmed() ? commit_found : no_commit_found;
}

void add_bisect(command_line& line) {
  auto [sub, options] = line.add("bisect", "Find the commit that made a test slower",
                                 "--test-dir build --good v1.0 -R Sort.Keys", bisect);
  auto* build = add_build(sub, options.tree);
  add_command(sub, options.command, add_benchmark(sub, options.command))->excludes(build);
  add_revision_options(sub, options);
  sub.add_option("--good", options.good, "A git revision at which the test was fast")->required();
  sub.add_option("--bad", options.bad, "A git revision at which the test is slow")->capture_default_str();
  add_tests_filter(sub, options.only);
  add_tolerance(sub, options.tolerance);
}

}  // namespace cugate::cli
