#include "core/comparison/kernel_succession.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <tuple>

#include "core/explanation/kernel_names.hpp"
#include "core/machine_code/kernel_change.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using kind = quantity_kind;
using name_words = std::set<std::string>;

// Distances between shapes, from 0 to 1, up to which a kernel with another symbol is taken for a successor.
constexpr double alike = 0.35;
constexpr double nearly_same = 0.15;
// Smaller kernels all look alike.
constexpr double least_telling_bytes = 640;
constexpr std::size_t name_hash_length = 8;

// The runs of letters, split where a capital follows a small one, and the numbers if `with_numbers`.
name_words words_in(const std::string& text, bool with_numbers) {
  std::string spaced;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (i > 0 && std::isupper(c) != 0 && std::islower(static_cast<unsigned char>(text[i - 1])) != 0) spaced += ' ';
    spaced += std::isalpha(c) != 0 || (with_numbers && std::isdigit(c) != 0) ? text[i] : ' ';
  }
  const auto words = split(lower_case(spaced), ' ');
  return {words.begin(), words.end()};
}

name_words telling_words(const description& kernel) {
  auto words = words_in(base_name(kernel_name(kernel)), false);
  for (const char* common : {"kernel", "v", "impl", "cuda", "device", "gpu"}) words.erase(common);
  return words;
}

// softmax_kernel<half>, of softmax_kernel7<half>.
std::string without_its_number(const std::string& name) {
  const auto base = base_name(name);
  return base.substr(0, base.find_last_not_of("0123456789") + 1) + name.substr(base.size());
}

double words_in_common(const name_words& a, const name_words& b) {
  return static_cast<double>(std::count_if(a.begin(), a.end(), [&b](const auto& word) { return b.count(word) != 0; }));
}

// One has all the words of the other, or they share most.
bool are_related(const name_words& a, const name_words& b) {
  const double common = words_in_common(a, b);
  return common > 0 && (common == static_cast<double>(std::min(a.size(), b.size())) ||
                        common >= 0.75 * static_cast<double>(std::max(a.size(), b.size())));
}

// What is compared of a kernel or a baseline.
struct candidate {
  candidate(const description& kernel, const kernel_values& values)
      : label(kernel.id.label),
        name(kernel_name(kernel)),
        code(kernel_detail(kernel, machine_code_key)),
        symbol(kernel_detail(kernel, symbol_key)),
        origin(kernel_detail(kernel, origin_key)),
        unnumbered(without_its_number(name)),
        words(telling_words(kernel)),
        all_words(words_in(name, true)) {
    const auto sum = [&values](std::initializer_list<std::pair<kind, double>> parts) {
      double total = 0;
      for (const auto& [of, factor] : parts) total += factor * value_in(values, of).value_or(0);
      return total;
    };
    // Sums that the losses leave as they are. The last three take classes that a kernel without a symbol lacks.
    shape = {sum({{kind::code_size, 1}}),
             sum({{kind::global_256, 32},
                  {kind::global_128, 16},
                  {kind::global_64, 8},
                  {kind::global_32, 4},
                  {kind::global_16, 2},
                  {kind::global_8, 1}}),
             sum({{kind::shared_memory, 1}}),
             sum({{kind::atomics, 1}}),
             sum({{kind::barriers, 1}}),
             sum({{kind::tensor, 1}}),
             sum({{kind::fp32, 1}, {kind::fp64, 1}}),
             sum({{kind::shared_128, 16}, {kind::shared_64, 8}, {kind::shared_32, 4}, {kind::shared_16, 2}}),
             sum({{kind::loop_size, 1}})};
  }

  std::string parameters() const { return symbol.substr(std::min(name_hash_length, symbol.size())); }

  std::string label, name, code, symbol, origin, unnumbered;
  name_words words, all_words;
  std::array<double, 9> shape{};
};

double distance_between(const candidate& a, const candidate& b) {
  const std::size_t known = a.shape.size() - (a.symbol.empty() || b.symbol.empty() ? 3 : 0);
  double sum = 0;
  double terms = 0;
  for (std::size_t i = 0; i < known; ++i) {
    if (a.shape.at(i) + b.shape.at(i) == 0) continue;
    sum += std::abs(a.shape.at(i) - b.shape.at(i)) / (a.shape.at(i) + b.shape.at(i));
    ++terms;
  }
  return sum / std::max(terms, 1.0);
}

bool have_same_parameters(const candidate& a, const candidate& b) {
  return !a.symbol.empty() && a.parameters() == b.parameters();
}

// Within a group, the pair for which this is least goes first.
double unlikeness(const candidate& old, const candidate& now) {
  if (old.code == now.code) return old.label == now.label ? -3 : old.name == now.name ? -2.5 : -2;
  const double distance = distance_between(old, now);
  // Lambdas have one symbol, and their numbers move, so there the label only breaks a tie.
  if (old.symbol == now.symbol) return distance - (old.label == now.label ? 0.01 : 0);
  if (old.label == now.label) return -1;
  const double common = words_in_common(old.all_words, now.all_words);
  const double kept_words = common / std::max(static_cast<double>(old.all_words.size()), 1.0);
  return distance + 1 - kept_words + (have_same_parameters(old, now) ? 0 : 0.1);
}

bool always(const candidate& /*old*/, const candidate& /*now*/) { return true; }

// Another instance of a template may be another algorithm, as Thrust's kernels are with another functor.
bool is_same_instance(const candidate& old, const candidate& now) {
  const bool keeps_its_arguments =
      words_in_common(old.all_words, now.all_words) == static_cast<double>(old.all_words.size());
  const bool is_retuned = words_in(old.name, false) == words_in(now.name, false);
  return old.code == now.code || old.label == now.label || keeps_its_arguments || is_retuned ||
         distance_between(old, now) <= alike;
}

bool is_renamed(const candidate& old, const candidate& now) {
  if (old.unnumbered == now.unnumbered) return true;
  const bool same_parameters = have_same_parameters(old, now);
  const double distance = distance_between(old, now);
  if (!same_parameters && distance > alike) return false;
  if (base_name(old.name) == base_name(now.name)) return false;  // is_same_instance() has said no
  return are_related(old.words, now.words) ||
         (same_parameters && distance <= nearly_same && old.shape.front() >= least_telling_bytes);
}

struct matching_round {
  std::string (*group_of)(const candidate&);  // empty for one that takes no part
  bool (*may_match)(const candidate& old, const candidate& now);
};

// From the surest to the least sure. Each takes only what the earlier ones left.
constexpr std::array<matching_round, 6> matching_rounds = {
    {{[](const candidate& it) { return it.symbol.empty() ? "" : it.symbol + it.origin; }, always},
     {[](const candidate& it) { return it.symbol; }, always},                              // it moved to another file
     {[](const candidate& it) { return it.symbol.substr(0, name_hash_length); }, always},  // it has other parameters
     {[](const candidate& it) { return base_name(it.name); }, is_same_instance},  // or template arguments, or namespace
     {[](const candidate& it) { return it.code; }, always},                       // it only has another name
     {[](const candidate&) { return std::string("all"); }, is_renamed}}};

}  // namespace

std::vector<const baseline_entry*> predecessors_of(const std::vector<const result*>& kernels,
                                                   std::vector<const baseline_entry*> entries) {
  std::vector<candidate> old, now;
  old.reserve(entries.size());
  now.reserve(kernels.size());
  for (const auto* entry : entries) old.emplace_back(*entry, values_of(*entry));
  for (const auto* kernel : kernels) now.emplace_back(*kernel, kernel->runs().front().values);
  std::vector<const baseline_entry*> found(kernels.size());
  for (const auto& round : matching_rounds) {
    std::multimap<std::string, std::size_t> groups;
    for (std::size_t o = 0; o < old.size(); ++o) {
      if (entries[o] != nullptr) groups.emplace(round.group_of(old[o]), o);
    }
    groups.erase("");
    std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
    for (std::size_t n = 0; n < now.size(); ++n) {
      if (found[n] != nullptr) continue;
      for (auto [at, end] = groups.equal_range(round.group_of(now[n])); at != end; ++at) {
        const auto& earlier = old[at->second];
        if (round.may_match(earlier, now[n])) pairs.emplace_back(unlikeness(earlier, now[n]), at->second, n);
      }
    }
    std::sort(pairs.begin(), pairs.end());
    for (const auto& [cost, o, n] : pairs) {
      if (found[n] == nullptr) found[n] = std::exchange(entries[o], nullptr);
    }
  }
  return found;
}

bool have_related_names(const description& a, const description& b) {
  return base_name(kernel_name(a)) == base_name(kernel_name(b)) || are_related(telling_words(a), telling_words(b));
}

}  // namespace cugate::core
