#include "workers/build_judge.hpp"

#include <utility>

#include "comparison/judge.hpp"
#include "presentation/message.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "workers/results_folder.hpp"

namespace cugate::core {

build_judge::build_judge(fs::path tool, fs::path build, std::string config)
    : tool_(std::move(tool)), build_(std::move(build)), config_(std::move(config)), rules_(policy_from_environment()) {
  rules_.runs_to_fail = 2;
}

fs::path build_judge::folder_for(const fs::path& checked_in, const std::string& device) const {
  const auto local = local_baselines(results_in(build_));
  const bool stands_in =
      !rules_.strict && !baseline_store(checked_in).knows(device) && baseline_store(local).knows(device);
  return stands_in ? local : checked_in;
}

const baseline_suite& build_judge::suite_for(const fs::path& checked_in, const std::string& device,
                                             const identity& id) {
  const auto folder = folder_for(checked_in, device);
  return stores_.try_emplace(folder, folder).first->second.suite(device, id);
}

void build_judge::offer_next_command(judged& item, const fs::path& checked_in) const {
  const auto folder = folder_for(checked_in, item.result.device);
  // A bare name would be looked up on PATH.
  const fs::path shown = display_path(tool_);
  const auto tool = shell_word((shown.has_parent_path() ? shown : "." / shown).string());
  const bool unrecorded = item.verdict.kind == outcome::no_baseline || item.verdict.kind == outcome::not_comparable;
  if (unrecorded && !rules_.strict) {  // it has one run, which makes a poor baseline
    item.accept =
        formatted("{} record --test-dir {}{}{}{}", tool, shell_word(display_path(build_)), config_option(config_),
                  folder == checked_in ? "" : " --local", only_test_option(item.result.test_case));
  } else {
    offer_accept(item, formatted("{} accept {}", tool, shell_word(display_path(results_in(build_)))), folder);
  }
}

judged build_judge::operator()(const fs::path& checked_in, result measured) {
  const baseline_suite* suite = nullptr;
  try {
    if (!measured.runs.empty()) suite = &suite_for(checked_in, measured.device, measured.id);
  } catch (const input_error& failure) {
    measured.error = failure.what();
  }
  if (suite == nullptr) return judge_against(std::move(measured), {}, rules_);
  auto item = judge_against(std::move(measured), *suite, rules_);
  offer_next_command(item, checked_in);
  return item;
}

std::string config_option(const std::string& config) { return config.empty() ? "" : " -C " + shell_word(config); }

std::string only_test_option(const std::string& test) {
  return " -R " + shell_word(formatted("^{}$", regex_literal(test)));
}

}  // namespace cugate::core
