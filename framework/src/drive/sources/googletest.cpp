// A GoogleTest executable that links cugate, as a worker.
#include <algorithm>

#include "drive/sources/worker.hpp"
#include "io/formats/googletest.hpp"
#include "io/formats/protocol.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

// GoogleTest's own count of what passed knows nothing of the verdicts.
std::string without_totals(const std::string& output) {
  std::string kept;
  for (const auto& line : split(output, '\n')) {
    const auto starts = {"[==========]", "[  PASSED  ]", "[  SKIPPED ]", "Running main() from"};
    if (std::none_of(starts.begin(), starts.end(), [&line](auto* start) { return starts_with(line, start); }))
      kept += line + '\n';
  }
  return kept;
}

class googletest final : public source {
 public:
  explicit googletest(const target& declared) : words_(declared.command), axes_(declared.axes) {}

  listing list(process_starter& start) override {
    const auto& program = words_.front();
    if (!fs::exists(program)) throw program_failed({formatted("{} is not built", program)});
    // A main() may spare itself the GPU for the first flag. But then no listener is told, so the list is made at exit,
    // and a main() that ends with _exit() never gets there.
    for (const char* flag : {"--gtest_list_tests", "--gtest_filter=-*"}) {
      supervisor_channel channel(start.folder(), {purpose::list, {}, axes_});
      const auto ended = start.run(as_worker({flag}, start));
      auto report = channel.report(program);
      if (!ended.succeeded()) throw program_failed(start.fault_of(ended, program + " cannot list its tests: it"));
      if (report.reached == worker_report::stage::silent) break;
      if (report.listed) return {std::move(*report.listed)};
    }
    throw program_failed(
        {formatted("{} did not list its tests. It must be built with this version of cugate, and its main() must end "
                   "with: return cugate::run_all_tests(argc, argv);",
                   program)});
  }

  attempt run(const request& asked, process_starter& start) const override {
    auto seen = run_worker(as_worker(flags_for(asked, start.folder()), start), asked, axes_, start);
    seen.log = without_totals(seen.log);
    return seen;
  }

 private:
  command as_worker(const std::vector<std::string>& flags, const process_starter& start) const {
    command call{words_, {{channel_variable, start.folder().string()}}};
    call.words.insert(call.words.end(), flags.begin(), flags.end());
    // Each of these would change which tests run, or overwrite the user's report.
    for (const char* name : {"GTEST_FILTER", "GTEST_OUTPUT", "XML_OUTPUT_FILE", "GTEST_REPEAT", "GTEST_SHARD_INDEX",
                             "GTEST_TOTAL_SHARDS", "GTEST_SHARD_STATUS_FILE", "GTEST_FAIL_FAST", "GTEST_SHUFFLE",
                             "TEST_PREMATURE_EXIT_FILE", "TESTBRIDGE_TEST_ONLY", "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"}) {
      call.variables[name] = std::nullopt;
    }
    return call;
  }

  static std::vector<std::string> flags_for(const request& asked, const fs::path& folder) {
    std::vector<std::string> patterns;
    patterns.reserve(asked.cases.size());
    for (const auto& test : asked.cases) patterns.push_back(googletest_pattern(test.name));
    // In a file, since the names of a large suite exceed the longest argument.
    write_file(folder / "flags",
               formatted("--gtest_filter={}\n--gtest_also_run_disabled_tests\n--gtest_brief=1\n", join(patterns, ":")));
    std::vector<std::string> flags = {"--gtest_flagfile=" + (folder / "flags").string()};
    if (asked.shuffle_seed)
      flags.insert(flags.end(),
                   {"--gtest_shuffle", formatted("--gtest_random_seed={}", *asked.shuffle_seed % 99'999 + 1)});
    return flags;
  }

  std::vector<std::string> words_;
  std::vector<std::string> axes_;
};

}  // namespace

std::shared_ptr<source> googletest_source(const target& declared) { return std::make_shared<googletest>(declared); }

}  // namespace cugate::core
