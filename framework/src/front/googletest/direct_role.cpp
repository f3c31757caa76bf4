#include "front/googletest/direct_role.hpp"

#include <algorithm>
#include <iostream>

#include "drive/ctest/ctest_run.hpp"
#include "drive/gate/check.hpp"
#include "drive/gate/gate.hpp"
#include "drive/project/printed_parameters.hpp"
#include "drive/project/results_folder.hpp"
#include "drive/sources/sources.hpp"
#include "front/googletest/case_identity.hpp"
#include "front/googletest/process_guards.hpp"
#include "io/formats/googletest.hpp"
#include "measure/backend/gpu_services.hpp"
#include "present/case_messages.hpp"
#include "present/ci_outputs.hpp"
#include "present/message.hpp"
#include "present/overview.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

auto count_selected(const std::vector<detail::test_info>& tests) {
  return std::count_if(tests.begin(), tests.end(), [](const detail::test_info& test) { return test.selected; });
}

target own_target(const session& tests, const detail::target_info& built, std::vector<std::string> words) {
  words.at(0) = own_executable();
  target own{built.name,
             googletest_kind,
             std::move(words),
             "",
             tests.tree.of(built.baselines),
             built.gpu != nullptr,
             grouping_named(built.group)};
  own.axes = orders_of_this_process().axes;
  return own;
}

class direct final : public role {
 public:
  direct(session& tests, const detail::target_info& built, const detail::program_info& program,
         std::vector<detail::test_info> all)
      : tests_(tests),
        all_(std::move(all)),
        tool_(tests.tree.of(built.tool)),
        report_option_(program.report),
        tree_{tests.tree, built.config, {own_target(tests, built, program.words)}},
        target_(with_known_cases(tree_.targets.front(), {})),
        results_(tests.tree.results(), built.name) {}

  std::optional<int> begin() override {
    const auto chosen = with_axes_selected(all_);
    ctest_run::require_none(tests_.tree);
    // Shards of one executable share the folder, and each clears its own tests.
    if (!tests_.given.sharded) results_.clear();
    tests_.select(chosen_among(target_.name, chosen));
    identify_all();
    gate_.emplace(tree_, target_, tests_.given, gate_options{tool_, {revision_at(tests_.tree.source())}});
    limit_time("setting up or tearing down");

    if (!target_.axes.empty() && tests_.given.policy.strict) {
      return end_without_running([](const test_case& test) {
        return failed_case(test, {"a run with --axis cannot stand for the gate in strict mode; use cugate run"});
      });
    }
    if (const auto why = tests_.why_no_gpu())
      return end_without_running([&why](const test_case& test) { return skipped_case(test, *why, true); });
    // GoogleTest would run more than was chosen, or the GPU takes one context, which must be left to the workers.
    if (count_selected(chosen) < count_selected(all_) || (target_.needs_gpu && tests_.gpu->is_exclusive()))
      return judge_in_workers();
    stop_watchdog();
    tests_.take_gpu();
    limit_time("setting up or tearing down");
    // A report cannot be told of a failure once its test has ended.
    shares_confirmation_ = target_.group != grouping::test && count_selected(chosen) > 1 && report_option_.empty();
    return std::nullopt;
  }

  void begin_test(const std::string& name) override {
    results_.note_start(cases_.at(name));
    limit_time(name);
    tests_.start(name);
  }

  std::vector<detail::test_message> end_test(const detail::test_ending& ending) override {
    auto taken = tests_.finish(ending);
    stop_watchdog();  // the supervisor has limits of its own
    const auto test = taken.test = cases_.at(taken.test.name);
    const auto answer = gate_->judge_own_run(std::move(taken), shares_confirmation_);
    limit_time("setting up or tearing down");
    if (answer) {
      keep(*answer);
      return messages_of(*answer, ending);
    }
    in_doubt_.insert(test.name);
    return {{false, "", 0, "cugate: it needs more runs, and is judged after the last test"}};
  }

  void end_suite(const std::string& name, const std::optional<std::string>& error) override {
    if (error) void_results(name + '.', *error);
  }

  int end(int status, const std::optional<std::string>& error) override {
    stop_watchdog();
    if (error) void_results("", *error);
    end_waiting([](const test_case& test) { return skipped_case(test, never_started, true); });
    std::vector<test_case> doubtful;
    for (const auto& name : std::exchange(in_doubt_, {})) doubtful.push_back(cases_.at(name));
    keep_and_print(gate_->judge_afresh(doubtful));

    const auto report = whole_report();
    const auto table = overview_as(table_format::text, report.results, "");
    if (!table.empty()) std::cout << '\n' << table << overview_notes(report.results);
    for (const auto& problem : report.problems) std::cout << printable("cugate: " + problem) << '\n';
    std::cout.flush();
    return status != 0 || !report.holds() ? 1 : 0;
  }

 private:
  void limit_time(const std::string& what) const { start_watchdog(what, tests_.given.timeout); }

  void identify_all() {
    std::vector<test_case> cases;
    for (const auto& test : all_) {
      if (test.selected || test.value_param) cases.push_back(identify(target_.name, test));
    }
    adopt_stored_parameters(cases, target_.baselines);
    for (auto& test : cases) cases_[test.name] = test;
  }

  // Under --gtest_repeat, a later repetition does not overrule a failure.
  void keep(const case_verdicts& answer) {
    auto& kept = verdicts_[answer.name];
    if (!kept.fails()) kept = answer;
    results_.replace(kept.name, kept.items);
  }

  void keep_and_print(const std::vector<case_verdicts>& answers) {
    for (const auto& answer : answers) keep(answer);
    std::cout << cases_text(answers) << std::flush;
  }

  // What lies outside the tests has failed, and the results must not say that all went well.
  void void_results(const std::string& prefix, const std::string& why) {
    for (const auto& [name, test] : cases_) {
      if (starts_with(name, prefix) && in_doubt_.erase(name) + verdicts_.count(name) > 0)
        keep(gate_->judge_own_run(failed_case(test, {why}), false).value());
    }
  }

  template <class Ending>
  void end_waiting(Ending ending_of) {
    std::vector<case_verdicts> answers;
    for (const auto& blank : tests_.take_waiting()) {
      auto ended = ending_of(cases_.at(blank.test.name));
      ended.source = blank.source;
      answers.push_back(gate_->judge_own_run(std::move(ended), false).value());
    }
    keep_and_print(answers);
  }

  template <class Ending>
  int end_without_running(Ending ending_of) {
    end_waiting(ending_of);
    return end_before_googletest();
  }

  int judge_in_workers() {
    stop_watchdog();
    std::vector<test_case> cases;
    for (const auto& blank : tests_.take_waiting()) results_.note_start(cases.emplace_back(cases_.at(blank.test.name)));
    if (target_.group != grouping::test) {
      keep_and_print(gate_->judge(cases));
    } else {
      for (const auto& test : cases) keep_and_print(gate_->judge({test}));
    }
    return end_before_googletest();
  }

  // GoogleTest then writes no report, so ours takes its place.
  int end_before_googletest() {
    const int status = end(0, std::nullopt);
    if (const auto path = xml_report_path(report_option_, target_.name)) write_file(*path, junit_xml(whole_report()));
    return status;
  }

  gate_report whole_report() const {
    std::vector<judged> items;
    for (const auto& item : verdicts_) items.insert(items.end(), item.second.items.begin(), item.second.items.end());
    return report_on(std::move(items), tests_.given);
  }

  // Prints the verdicts that are not GoogleTest's to show. The lack of a baseline is left to the table at the end.
  std::vector<detail::test_message> messages_of(const case_verdicts& answer, const detail::test_ending& ending) {
    std::vector<detail::test_message> messages;
    std::cout << unavailable_text(answer.items, said_);
    for (const auto& item : answer.items) {
      const auto& decided = item.verdict;
      const bool told_by_the_test = (ending.failure && decided.kind == outcome::error) ||
                                    (ending.skip && decided.kind == outcome::skipped && !decided.fails);
      if (told_by_the_test || (decided.kind == outcome::no_baseline && !decided.fails)) continue;
      if (decides_its_case(item, answer)) {
        messages.push_back({decided.fails, tests_.path_of(item.result.file), item.result.line, verdict_message(item)});
      } else {
        std::cout << verdict_text(item) << '\n';
      }
    }
    std::cout.flush();
    return messages;
  }

  session& tests_;
  std::vector<detail::test_info> all_;
  fs::path tool_;
  std::string report_option_;
  build_tree tree_;
  listed_target target_;
  results_folder results_;
  std::optional<gate> gate_;
  std::map<std::string, test_case> cases_;
  std::map<std::string, case_verdicts> verdicts_;
  bool shares_confirmation_ = false;
  name_set in_doubt_;  // whose results say that they did not finish, until they are judged
  name_set said_;
};

}  // namespace

std::unique_ptr<role> direct_role(session& tests, const detail::target_info& built, const detail::program_info& program,
                                  std::vector<detail::test_info> all) {
  return std::make_unique<direct>(tests, built, program, std::move(all));
}

}  // namespace cugate::core
