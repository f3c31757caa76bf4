// What the rules of kernel_causes.cpp are given, and what they give back.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "core/explanation/figures.hpp"
#include "core/model/profile.hpp"
#include "core/model/quantity.hpp"
#include "support/text.hpp"

namespace cugate::core {

inline double quotient(double a, double b) { return a / std::max(b, 1e-9); }
inline std::int64_t product(const std::array<std::int64_t, 3>& sides) { return sides[0] * sides[1] * sides[2]; }

struct compared_kernels {
  const kernel_profile& before;
  const kernel_profile& now;

  bool counted() const { return before.has_counts() && now.has_counts(); }
  bool same_code() const { return !before.code.empty() && before.code == now.code; }
  bool other_code() const { return !before.code.empty() && !now.code.empty() && before.code != now.code; }
  double slowdown() const { return quotient(now.time_us, before.time_us); }
  double growth(count of) const { return counted() ? now.total(of) - before.total(of) : 0; }
  double factor(count of) const { return counted() ? quotient(now.total(of), before.total(of)) : 1; }
  /// By how much there is more of `of` for each of `per`.
  double factor(count of, count per) const { return quotient(factor(of), factor(per)); }
  bool grew_by(count of, double share_of_instructions) const {
    return growth(of) > share_of_instructions * now.total(count::instructions);
  }
  /// Whether a factor could make up at least that part of the slowdown.
  bool accounts_for(double factor, double part) const { return factor > 1 && factor >= std::pow(slowdown(), part); }
  bool has_partial_warps() const { return now.block != before.block && product(now.block) % 32 != 0; }
  /// The instructions that do the work of lost tensor cores, if they have a line.
  std::optional<quantity_kind> plain_multiplies() const {
    return now.source.lines.count(quantity_kind::fp32) != 0 ? std::optional(quantity_kind::fp32) : std::nullopt;
  }

  std::string frames() const {
    return formatted("local memory {} for each thread, with registers {} -> {}",
                     sizes_text(static_cast<double>(before.local_bytes), static_cast<double>(now.local_bytes)),
                     before.registers, now.registers);
  }
  std::string amounts(count of) const { return amounts_text(before.total(of), now.total(of)); }
  std::string rates(count of, count per) const {
    return amounts_text(quotient(before.total(of), before.total(per)), quotient(now.total(of), now.total(per)));
  }
};

struct finding {
  // NOLINTNEXTLINE(google-explicit-constructor): most findings are only a sentence
  finding(std::string sentence, std::optional<quantity_kind> at = {}) : text(std::move(sentence)), line_at(at) {}

  std::string text;
  std::optional<quantity_kind> line_at;  // the class of instruction whose line to give, if no count has one
};

using maybe_finding = std::optional<finding>;

}  // namespace cugate::core
