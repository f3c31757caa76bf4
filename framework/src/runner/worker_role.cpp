#include <cstdio>
#include <cstdlib>

#include "comparison/judge.hpp"
#include "evidence/worker.hpp"
#include "runner/result_keeper.hpp"
#include "runner/role.hpp"

namespace cugate::core {
namespace {

class worker final : public role {
 public:
  explicit worker(session& tests) : tests_(tests), keeper_(tests.given.output, tests.target.name) {}

  std::optional<int> begin(const std::vector<detail::test_info>& tests) override {
    const auto& known = tests_.given.revision;
    tests_.select(tests, known ? revision::from_text(*known) : revision_at(tests_.tree.source()));
    const auto why = tests_.take_gpu();
    if (why) skip_waiting(*why);
    return why ? std::optional(end(0)) : std::nullopt;
  }

  void begin_test(const detail::test_info& test) override { keeper_.start(tests_.start(test).whole()); }

  std::vector<detail::finding> end_test(const detail::test_ending& ending) override {
    auto [results, wants_counters] = tests_.finish(ending);
    for (auto& one : results) one.wants_counters = wants_counters;
    tests_.resume();
    if (tests_.given.mode == mode::measure && !tests_.given.screening) tests_.check_load(results);
    if (results.empty()) {
      auto& whole = results.emplace_back(tests_.latest()->whole());
      if (std::holds_alternative<measured>(whole.state)) whole.state = skipped{no_assertion};
    }
    store(std::move(results));
    if (tests_.is_spoiled_for_others()) {  // the parent starts a new process for them
      std::fflush(nullptr);
      std::_Exit(1);
    }
    return {};
  }

  int end(int status) override {
    skip_waiting(never_started);
    if (auto& latest = tests_.latest(); status != 0 && latest && !keeper_.any_failed()) {
      latest->note_error(failed_afterwards);
      store({latest->whole()});
    }
    write_file(tests_.given.output / end_marker, "");
    return status;
  }

 private:
  void store(std::vector<result> results) {
    std::vector<judged> items;
    items.reserve(results.size());
    for (auto& one : results) items.push_back(judge_against(std::move(one), {}, {}));
    keeper_.store(items.front().result.test_case, items);
  }

  void skip_waiting(const std::string& why) {
    for (auto& record : tests_.take_waiting()) {
      record.note_absence(why);
      store({record.whole()});
    }
  }

  session& tests_;
  result_keeper keeper_;
};

}  // namespace

std::unique_ptr<role> worker_role(session& tests) { return std::make_unique<worker>(tests); }

}  // namespace cugate::core
