// `pytest --cugate` and `--cugate-record`. Every run is a worker's, so that no test can take pytest down with it.
#include <iostream>

#include "drive/gate/check.hpp"
#include "drive/gate/gate.hpp"
#include "drive/gate/record.hpp"
#include "drive/project/orphans.hpp"
#include "drive/sources/pytest.hpp"
#include "drive/sources/sources.hpp"
#include "front/python/binding.hpp"
#include "io/formats/perfetto_trace.hpp"
#include "io/formats/result_file.hpp"
#include "present/case_messages.hpp"
#include "present/ci_outputs.hpp"
#include "present/message.hpp"
#include "present/summary.hpp"
#include "present/write_text.hpp"
#include "support/text.hpp"

namespace cugate::python {
namespace {

using namespace core;

/// As pytest is to report it.
struct test_outcome {
  std::string outcome = "passed";
  std::string text{};
  double seconds = 0;
};

struct suite_outcome {
  std::map<std::string, test_outcome> tests{};
  bool holds = false;
  std::string summary{};
  std::string log{};
};

test_outcome outcome_of(const case_verdicts& answer) {
  test_outcome told{answer.fails() ? "failed" : shows_as_skipped(answer) ? "skipped" : "passed"};
  std::vector<std::string> messages;
  for (const auto& item : answer.items) {
    told.seconds = item.result.seconds;
    if (told.outcome == "passed") {
      messages.push_back(verdict_text(item));
    } else if (answer.fails() ? item.verdict.fails : decides_its_case(item, answer)) {
      messages.push_back(item.result.skip() != nullptr && !answer.fails() ? item.verdict.reason
                                                                          : verdict_message(item));
    }
  }
  told.text = join(messages, "\n");
  return told;
}

class pytest_suite {
 public:
  pytest_suite(const std::vector<std::string>& words, const std::string& folder, const std::string& baselines)
      : tree_(bare_tree({pytest_kind, pytest_kind, words, "", baselines, true})), results_(folder, folder, folder) {}

  void start_ahead(const variable_changes& variables) { source_ = started_pytest_source(tree_.targets[0], variables); }

  suite_outcome judge(const nb::list& chosen, const nb::list& all, const nb::callable& is_covered,
                      const std::string& record_new) {
    const auto folder = results_.summary();
    fs::remove_all(folder);
    write_file(folder / ".gitignore", "*\n");

    suite_outcome done;
    const auto target = listed(chosen);
    gate_options options{"cugate", {revision_at(tree_.location.source())}};
    options.processes.on_log = [&done](const std::string& log) { done.log += quoted_log(log); };
    auto answers = gate(tree_, target, given_, options).judge(target.cases);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      for (auto& item : answers[i].items) {
        offer_commands(item, chosen[i], record_new);
        leave_trace(folder / "verdicts-traces", item);
      }
      done.tests[answers[i].name] = outcome_of(answers[i]);
    }

    auto items = all_verdicts(answers);
    for (auto& orphan : judge_orphans(tree_, {listed(all)}, items, given_)) {
      if (orphan.result.id.target == target.name && nb::cast<bool>(is_covered(orphan.result.name)))
        items.push_back(std::move(orphan));
    }
    const auto report = report_on(std::move(items), given_, tree_.baseline_folders());
    done.holds = report.holds();
    done.summary = summary_text(report);
    write_verdicts(folder / "verdicts.json", report);
    write_file(folder / "summary.txt", done.summary);
    write_file(folder / "summary.md", summary_markdown(report));
    write_file(folder / "junit.xml", junit_xml(report));
    write_file(folder / "annotations.txt", annotations(report));
    return done;
  }

  suite_outcome record(const nb::list& chosen, bool by_name, std::optional<unsigned> runs, const std::string& reason,
                       bool add, bool force, bool only_new) {
    record_request asked{
        {reason, add, force, {}, only_new}, "", runs.value_or(record_request{}.runs), runs.has_value()};
    const auto target = listed(chosen);
    suite_outcome done;
    const auto recorded = record_cases(tree_, {target}, by_name, asked, given_, [&done](const recording& so_far) {
      for (const auto& written : so_far.writes) done.summary += write_text(written);
      if (so_far.was_interrupted) std::cerr << done.summary;  // the signal ends the process next
    });
    done.holds = recorded.succeeded();
    std::multimap<identity, const written*> by_case;
    for (const auto& report : recorded.writes) {
      for (const auto& one : report.results) by_case.emplace(one.id.test_case(), &one);
    }
    for (const auto& test : target.cases) {
      auto [at, end] = by_case.equal_range(test.id);
      auto& told = done.tests[test.name] = at == end ? test_outcome{"skipped", "it measured nothing"} : test_outcome{};
      for (; at != end; ++at) {
        if (const auto& one = *at->second; one.done.kind == update_kind::refused)
          told = {"failed", formatted("{} was not recorded: {}", one.name, one.done.detail)};
      }
    }
    return done;
  }

 private:
  listed_target listed(const nb::list& cases) const {
    std::vector<test_case> known;
    for (const auto& one : cases) known.push_back(test_from(one).test);
    auto target = with_known_cases(tree_.targets[0], std::move(known));
    if (source_) target.source = source_;
    return target;
  }

  void offer_commands(judged& item, nb::handle described, const std::string& record_new) const {
    const auto command = [&](const char* flags) {
      return given_.as_command_prefix() + nb::cast<std::string>(described.attr("command")(flags));
    };
    item.result.rerun = command("--cugate");
    if (item.accept.empty()) return;
    item.accept = item.verdict.kind == outcome::no_baseline ? given_.as_command_prefix() + record_new
                                                            : command("--cugate-record") + " --cugate-reason \"...\"";
  }

  settings given_ = read_settings();
  build_tree tree_;
  build_location results_;
  std::shared_ptr<source> source_;
};

}  // namespace

void bind_suite(nb::module_& module) {
  nb::class_<test_outcome>(module, "TestOutcome")
      .def_ro("outcome", &test_outcome::outcome)
      .def_ro("text", &test_outcome::text)
      .def_ro("seconds", &test_outcome::seconds);
  nb::class_<suite_outcome>(module, "SuiteOutcome")
      .def_ro("tests", &suite_outcome::tests)
      .def_ro("holds", &suite_outcome::holds)
      .def_ro("summary", &suite_outcome::summary)
      .def_ro("log", &suite_outcome::log);
  nb::class_<pytest_suite>(module, "Suite")
      .def(nb::init<const std::vector<std::string>&, const std::string&, const std::string&>())
      .def("start_ahead", &pytest_suite::start_ahead)
      .def("judge", &pytest_suite::judge)
      .def("record", &pytest_suite::record, nb::arg("chosen"), nb::arg("by_name"), nb::arg("runs").none(),
           nb::arg("reason"), nb::arg("add"), nb::arg("force"), nb::arg("new"));
}

}  // namespace cugate::python
