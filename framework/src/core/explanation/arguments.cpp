#include "core/explanation/arguments.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cmath>
#include <cstring>

#include "support/text.hpp"

namespace cugate::core {
namespace {

// Both are limited by the size of a baseline.
constexpr std::size_t most_with_arguments = 16;
constexpr std::size_t most_notable_kernels = 48;
constexpr std::size_t most_words = 256;

enum class declared { other, integer, real, pointer };

declared declared_as(const std::string& type) {
  const auto last = type.substr(type.rfind(' ') + 1);
  if (last == "float" || last == "double") return declared::real;
  if (!last.empty() && last.back() == '*') return declared::pointer;
  const bool is_integer = last == "bool" || last == "char" || last == "short" || last == "int" || last == "long";
  return is_integer ? declared::integer : declared::other;
}

// Of each parameter. A plain C name, as Triton's are, tells nothing.
std::vector<declared> declared_types(const std::string& symbol) {
  const auto text = boost::core::demangle(symbol.c_str());
  std::vector<declared> types;
  if (text.empty() || text.back() != ')') return types;
  int depth = 1;
  for (auto end = text.size() - 1, at = end; depth > 0 && at-- > 0;) {
    depth += text[at] == ')' || text[at] == '>' ? 1 : text[at] == '(' || text[at] == '<' ? -1 : 0;
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    types.insert(types.begin(), declared_as(text.substr(at + 1, end - at - 1)));
    end = at;
  }
  return types;
}

template <class Value>
Value value_at(std::string_view bytes, std::size_t offset) {
  Value value{};
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

double integer_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (size == 8) return static_cast<double>(value_at<std::int64_t>(bytes, offset));
  if (size == 4) return value_at<std::int32_t>(bytes, offset);
  return size == 2 ? value_at<std::int16_t>(bytes, offset) : value_at<std::uint8_t>(bytes, offset);
}

class argument_reader {
 public:
  argument_reader(const std::vector<std::string_view>& launches, const pointer_test& as_pointer)
      : launches_(launches), as_pointer_(as_pointer) {}

  void read(int position, const parameter& given, declared type) {
    const argument whole{position, -1, argument_kind::integer, 0, static_cast<int>(given.offset), given.size < 4};
    if (type == declared::real) {
      return add_number(whole, argument_kind::real, [&given](std::string_view bytes) {
        return given.size == 8 ? value_at<double>(bytes, given.offset) : value_at<float>(bytes, given.offset);
      });
    }
    if (given.size == 8 && add_pointer(whole, type == declared::pointer))
      return;  // even one that is passed as an integer
    if (type == declared::integer) return add_integer(whole, given.size, true);
    if (given.size == 4) return add_integer(whole, 4, false);
    if (type == declared::pointer) return add_integer(whole, 8, false);  // it is null
    for (std::size_t at = 0; at + 4 <= given.size; at += 4) {
      const argument word{position, static_cast<int>(at), whole.kind, 0, static_cast<int>(given.offset + at)};
      if (word.offset % 8 == 0 && at + 8 <= given.size && add_pointer(word, false)) {
        at += 4;
      } else {
        add_integer(word, 4, false);
      }
    }
  }

  std::vector<argument> found;

 private:
  template <class Predicate>
  bool all_launches(Predicate holds) const {
    return std::all_of(launches_.begin(), launches_.end(), holds);
  }

  // The worst of its launches stands for all.
  bool add_pointer(argument one, bool is_declared) {
    std::optional<argument_kind> worst;
    std::uint64_t low_bits = static_cast<std::uint64_t>(sector_bytes);
    for (const auto bytes : launches_) {
      const auto address = value_at<std::uint64_t>(bytes, static_cast<std::size_t>(one.offset));
      if (address == 0) continue;
      const auto kind = as_pointer_(address);
      if (!kind && !is_declared) return false;
      worst = std::max(worst, std::optional(kind.value_or(argument_kind::device_pointer)));
      low_bits |= address;
    }
    if (!worst) return false;
    one.kind = *worst;
    if (one.has_value()) one.value = static_cast<double>(low_bits & (~low_bits + 1));
    found.push_back(one);
    return true;
  }

  void add_integer(const argument& one, std::size_t size, bool is_declared) {
    const auto read = [&](std::string_view bytes) {
      return integer_at(bytes, static_cast<std::size_t>(one.offset), size);
    };
    // A larger word of unknown type is more likely a float, of 1e-19 or more.
    const bool is_integer = is_declared || all_launches([&](auto bytes) { return std::abs(read(bytes)) <= 1 << 29; });
    add_number(one, is_integer ? argument_kind::integer : argument_kind::bits, read);
  }

  template <class Read>
  void add_number(argument one, argument_kind kind, Read read) {
    for (const auto bytes : launches_) one.value += read(bytes) / static_cast<double>(launches_.size());
    const double first = read(launches_.front());
    if (all_launches([&](auto bytes) { return read(bytes) == first; })) {
      one.kind = kind;
      one.value = kind == argument_kind::real ? round_to_digits(first, 7) : first;
    } else {
      one.kind = kind == argument_kind::integer ? argument_kind::mean : argument_kind::bits;
      one.value = round_to_digits(one.value, 7);
    }
    if (!std::isfinite(one.value)) one = {one.position, one.member, argument_kind::unsteady, 0, one.offset};
    found.push_back(one);
  }

  const std::vector<std::string_view>& launches_;
  const pointer_test& as_pointer_;
};

std::optional<launch_values> values_in(const traced_call& call, const kernel_profile& kernel,
                                       const pointer_test& as_pointer) {
  std::vector<std::string_view> launches;
  const activity* first = nullptr;
  for (const auto& record : call.records) {
    if (record.name != kernel.symbol || record.range != kernel.range) continue;
    if (record.given == nullptr) return std::nullopt;
    if (first == nullptr) first = &record;
    launches.emplace_back(record.given->bytes);
  }
  if (first == nullptr) return std::nullopt;
  const auto& parameters = *first->given->parameters;
  auto types = declared_types(kernel.symbol);
  if (types.size() != parameters.size()) types.assign(parameters.size(), declared::other);
  argument_reader reader(launches, as_pointer);
  for (std::size_t i = 0; i < parameters.size(); ++i) reader.read(static_cast<int>(i + 1), parameters[i], types[i]);
  reader.found.resize(std::min(reader.found.size(), most_words));

  launch_values found{std::move(reader.found), first->given->attributes};
  if (first->carveout_percent >= 0 && first->carveout_percent <= 100)
    found.attributes[attribute::carveout] = first->carveout_percent;
  if (first->cache_preference != 0) found.attributes[attribute::cache_preference] = first->cache_preference;
  if (first->cluster_blocks > 1) found.attributes[attribute::cluster_blocks] = first->cluster_blocks;
  return found;
}

void mark_unsteady(std::vector<argument>& arguments, const std::vector<argument>& elsewhere) {
  for (auto& one : arguments) {
    const auto other = std::find_if(elsewhere.begin(), elsewhere.end(),
                                    [&one](const argument& there) { return one.has_place_of(there); });
    const bool is_there = other != elsewhere.end();
    if (one.kind == argument_kind::stray || (is_there && one.kind == other->kind && one.value == other->value))
      continue;
    one.kind = is_there && other->kind == argument_kind::stray ? argument_kind::stray : argument_kind::unsteady;
    one.value = 0;
  }
}

}  // namespace

void add_arguments(profile& seen, const std::vector<traced_call>& calls, const pointer_test& as_pointer) {
  std::map<std::uint64_t, std::optional<argument_kind>> known;
  const pointer_test asking_once = [&](std::uint64_t value) {
    const auto [at, is_new] = known.try_emplace(value);
    if (is_new) at->second = as_pointer(value);
    return at->second;
  };
  for (auto* kernel : longest_first(seen.kernels, most_with_arguments)) {
    kernel->given = values_in(calls.back(), *kernel, asking_once);
    const auto earlier = calls.size() > 1 ? values_in(calls[calls.size() - 2], *kernel, asking_once) : std::nullopt;
    if (kernel->given && earlier) mark_unsteady(kernel->given->arguments, earlier->arguments);
  }
}

void mark_unsteady(profile& seen, const profile& in_another_process) {
  for (auto& kernel : seen.kernels) {
    if (!kernel.given) continue;
    for (const auto& other : in_another_process.kernels) {
      if (!other.given || other.title() != kernel.title()) continue;
      mark_unsteady(kernel.given->arguments, other.given->arguments);
      kernel.given->is_confirmed = true;
    }
  }
}

std::vector<kernel_profile*> notable_kernels(profile& seen) {
  double total_us = 0;
  for (const auto& kernel : seen.kernels) total_us += kernel.time_us;
  auto kernels = longest_first(seen.kernels, most_notable_kernels);
  while (kernels.size() > most_with_arguments && kernels.back()->time_us < notable_kernel_share * total_us)
    kernels.pop_back();
  return kernels;
}

}  // namespace cugate::core
