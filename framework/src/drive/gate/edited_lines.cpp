#include "drive/gate/edited_lines.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "core/explanation/kernel_match.hpp"
#include "support/git.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

bool is_blamed(const verdict& decided, const kernel_profile& kernel) {
  const auto by_cause = [&kernel](const cause& it) { return it.kernel == kernel.name; };
  const auto by_account = [&kernel](const account_row& it) { return it.guilty && it.name == kernel.name; };
  return std::any_of(decided.causes.begin(), decided.causes.end(), by_cause) ||
         std::any_of(decided.account.begin(), decided.account.end(), by_account);
}

// "@@ -40,2 +41,3 @@". Where lines were only removed, the one before them stands for them.
std::vector<source_range> hunks_of(const std::string& diff, const std::string& file) {
  std::vector<source_range> hunks;
  for (const auto& line : split(diff, '\n')) {
    if (!starts_with(line, "@@ ")) continue;
    const auto numbers = split(split(line, ' ').at(2).substr(1), ',');
    const auto first = parse_integer(numbers.front()).value_or(0);
    const auto count = numbers.size() > 1 ? parse_integer(numbers.back()).value_or(0) : 1;
    hunks.push_back({file, first, first + std::max<std::int64_t>(count - 1, 0)});
  }
  return hunks;
}

// A function's head and pragmas make no instruction, and are often what changed.
std::int64_t head_of(const fs::path& file, std::int64_t first_instruction) {
  constexpr std::int64_t longest_head = 12;
  std::ifstream in(file);
  auto head = first_instruction;
  bool is_in_head = false;
  std::string line;
  for (std::int64_t number = 1; number <= first_instruction && std::getline(in, line); ++number) {
    const auto text = lower_case(line.substr(std::min(line.find_first_not_of(" \t"), line.size())));
    const bool leads = starts_with(text, "template") || starts_with(text, "@");
    const bool declares = contains(text, "__global__") || contains(text, "_device") || starts_with(text, "def ");
    if ((leads || declares) && !is_in_head && first_instruction - number <= longest_head) head = number;
    if (starts_with(line, "}") && number < first_instruction) head = first_instruction;
    is_in_head = leads;
  }
  return head;
}

std::vector<source_range> joined(const std::set<source_line>& lines) {
  std::vector<source_range> ranges;
  for (const auto& [file, line] : lines) {
    if (ranges.empty() || ranges.back().file != file || ranges.back().last + 1 != line) ranges.push_back({file, line});
    ranges.back().last = line;
  }
  return ranges;
}

}  // namespace

edit_finder::edit_finder(const fs::path& folder) : checkout_(checkout_of(folder)) {}

const std::optional<std::string>& edit_finder::changed_files(const std::string& commit) {
  const auto [at, is_new] = changed_files_.try_emplace(commit);
  if (is_new) at->second = git(checkout_, {"diff", "--name-status", "-z", "--find-renames", commit, "--"});
  return at->second;
}

const std::vector<source_range>& edit_finder::edits_in(const std::string& file, const std::string& commit) {
  const auto [at, is_new] = edits_.try_emplace({file, commit});
  const auto words = is_new ? split(changed_files(commit).value_or(""), '\0') : std::vector<std::string>();
  const auto named = std::find(words.begin(), words.end(), file);
  if (named == words.end()) return at->second;
  // The word before is its status, or the name that it had.
  const auto diff = git(checkout_, {"--literal-pathspecs", "diff", "--no-ext-diff", "--no-textconv", "--no-color",
                                    "--unified=0", "--inter-hunk-context=0", "--ignore-space-change", "--find-renames",
                                    commit, "--", *std::prev(named), file});
  return at->second = hunks_of(diff.value_or(""), file);
}

void edit_finder::add_to(judged& item) {
  auto& decided = item.verdict;
  if (decided.causes.empty() || !item.baseline || !item.baseline->profile || !item.result.profile) return;
  const auto& commit = item.baseline->commit;
  if (commit.empty() || commit.find_first_not_of("0123456789abcdef") != std::string::npos ||
      !fs::exists(checkout_ / ".git")) {
    return;
  }
  std::vector<source_range> functions;
  for (const auto& [before, now] : match_kernels(*item.baseline->profile, *item.result.profile)) {
    if (now == nullptr || !is_blamed(decided, *now) || (before != nullptr && before->code == now->code)) continue;
    std::copy_if(now->source.ranges.begin(), now->source.ranges.end(), std::back_inserter(functions),
                 [](const source_range& it) { return !starts_with(it.file, "/"); });
  }
  if (functions.empty()) return;
  if (!changed_files(commit)) {
    const auto is_shallow = git(checkout_, {"rev-parse", "--is-shallow-repository"});
    if (!is_shallow) return;  // git is missing, or refuses the checkout
    decided.notes.push_back(formatted("to see the edited lines, get the baseline's commit: git fetch {}origin {}",
                                      is_shallow == "true\n" ? "--depth=1 " : "", commit));
    return;
  }
  std::set<source_line> lines;
  for (const auto& function : functions) {
    const auto first = head_of(checkout_ / function.file, function.first);
    for (const auto& edit : edits_in(function.file, commit)) {
      for (auto line = std::max(edit.first, first); line <= std::min(edit.last, function.last); ++line)
        lines.insert({edit.file, line});
    }
  }
  decided.edited = joined(lines);
}

}  // namespace cugate::core
