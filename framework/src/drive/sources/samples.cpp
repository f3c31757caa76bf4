// Any command that prints plain samples.
#include "drive/sources/benchmark_source.hpp"
#include "io/formats/printed_samples.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// $CUGATE_ONLY: cugate sets it for a `samples` command: the wanted names, one on each line
constexpr const char* wanted_variable = "CUGATE_ONLY";

class samples final : public benchmark_source {
 public:
  explicit samples(const target& declared) : benchmark_source(declared), words_(declared.command) {}

 private:
  static std::vector<result> printed_by(const process_starter& start) {
    auto results = read_printed_samples(start.output(), "its output");
    if (results.empty()) throw input_error("it printed no plain samples");
    for (auto& one : results) one.test_case = one.name;
    return results;
  }

  // Only running the command tells its names. Each is a case of its own, so that it can be asked for alone.
  std::vector<test_case> list_cases(process_starter& start, std::vector<result>& measured) override {
    run_to_list({words_, {{wanted_variable, std::nullopt}}}, start);
    try {
      measured = printed_by(start);
    } catch (const input_error& failure) {
      throw program_failed({failure.what()});
    }
    std::vector<test_case> cases;
    for (const auto& one : measured) {
      identity id{"", one.id.test, {}, "", ""};
      if (!one.id.label.empty()) id.axes["variant"] = one.id.label;
      cases.push_back({one.name, std::move(id)});
    }
    names_ = cases.size();
    return cases;
  }

  planned_call measuring(const request& asked, const fs::path& /*folder*/) const override {
    constexpr std::size_t longest_variable = 100'000;
    const auto wanted = names_of(asked.cases);
    const auto names = join({wanted.begin(), wanted.end()}, "\n");
    planned_call planned{
        {words_, {{wanted_variable, names.size() < longest_variable ? std::optional(names) : std::nullopt}}}};
    planned.mark = R"("samples")";
    planned.most_marks = names_;
    return planned;
  }

  // The output of a process that broke may have been cut off in a buffer, so it does not say which case was running.
  harness_output read(const request& /*asked*/, const planned_call& /*planned*/, const process_result& ended,
                      const process_starter& start) const override {
    return {ended.succeeded() ? printed_by(start) : std::vector<result>{}};
  }

  planned_call tracing(const request& asked, const fs::path& folder) const override { return measuring(asked, folder); }

  void require_only_those_asked(const process_starter& start) const override {
    if (printed_by(start).size() > 1)
      throw input_error(
          "the command measures other names than those in CUGATE_ONLY, so their kernels cannot be told apart");
  }

  command_words words_;
  std::size_t names_ = 0;
};

}  // namespace

std::shared_ptr<source> samples_source(const target& declared) { return std::make_shared<samples>(declared); }

}  // namespace cugate::core
