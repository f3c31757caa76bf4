// The tool's tables in docs/reference.md, made from what --help says. tools/update_reference.py puts them there.
#include <algorithm>
#include <iostream>
#include <map>

#include "commands.hpp"
#include "support/text.hpp"

namespace cugate::cli {
namespace {

struct reference_options {
  const CLI::App* tool = nullptr;
};

// What an option means, and the commands in which it means that.
using meanings = std::vector<std::pair<std::string, std::vector<std::string>>>;

void add_meaning(const CLI::Option& option, const std::string& command, meanings& known) {
  const auto fallback = option.get_default_str();
  const auto text = option.get_description() + (fallback.empty() ? "" : formatted("; `{}` by default", fallback));
  auto same = std::find_if(known.begin(), known.end(), [&text](const auto& one) { return one.first == text; });
  if (same == known.end()) same = known.insert(same, {text, {}});
  same->second.push_back(formatted("`{}`", command));
}

std::string text_of(meanings known) {
  std::stable_sort(known.begin(), known.end(),
                   [](const auto& a, const auto& b) { return a.second.size() > b.second.size(); });
  std::vector<std::string> sentences;
  for (const auto& [text, commands] : known) {
    const bool is_usual = sentences.empty() && (known.size() == 1 || commands.size() > known[1].second.size());
    sentences.push_back(is_usual ? text : formatted("In {}: {}", join(commands, ", "), text));
  }
  return join(sentences, ". ");
}

int print_reference(const reference_options& asked, const settings& /*given*/) {
  std::map<std::string, meanings> options;
  std::cout << "| Command | Does | Options |\n|---|---|---|\n";
  for (const auto* sub : asked.tool->get_subcommands([](const CLI::App* one) { return !one->get_group().empty(); })) {
    auto usage = sub->get_name();
    std::vector<std::string> flags;
    for (const auto* option : sub->get_options()) {
      const auto name = option->get_single_name();
      if (option->get_positional()) {
        usage += option->get_required() ? formatted(" <{}>", name) : formatted(" [{}]", name);
      } else if (option != sub->get_help_ptr()) {
        const auto& letters = option->get_snames();
        flags.push_back(formatted("`--{}`", name));
        add_meaning(*option, sub->get_name(),
                    options[flags.back() + (letters.empty() ? "" : formatted(", `-{}`", letters.front()))]);
      }
    }
    std::cout << formatted("| `{}` | {} | {} |\n", usage, sub->get_description(), join(flags, " "));
  }
  std::cout << "\n| Option | Meaning |\n|---|---|\n";
  for (const auto& [flag, known] : options) std::cout << formatted("| {} | {} |\n", flag, text_of(known));
  return gate_holds;
}

}  // namespace

void add_reference(command_line& line) {
  auto [sub, options] = line.add("reference", "Print the manual's tables of commands and options", "", print_reference);
  options.tool = sub.group("")->get_parent();
}

}  // namespace cugate::cli
