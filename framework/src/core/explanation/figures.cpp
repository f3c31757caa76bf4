#include "core/explanation/figures.hpp"

#include <initializer_list>

#include "support/text.hpp"

namespace cugate::core {
namespace {

std::string scaled(double value, double step, const char* unit, std::initializer_list<const char*> larger_units) {
  for (const char* larger : larger_units) {
    if (value < step) break;
    value /= step;
    unit = larger;
  }
  return shortest(round_to_digits(value, value < 1000 ? 3 : 4)) + unit;
}

}  // namespace

std::string amount_text(double amount) { return scaled(amount, 1000, "", {" k", " M", " G", " T"}); }
std::string amounts_text(double before, double now) { return amount_text(before) + " -> " + amount_text(now); }
std::string sizes_text(double before, double now) { return size_text(before) + " -> " + size_text(now); }

std::string list_text(std::vector<std::string> items) {
  constexpr std::size_t most = 3;
  if (items.size() <= most) return join(items, ", ");
  const auto more = items.size() - most;
  items.resize(most);
  return formatted("{} and {} more", join(items, ", "), more);
}

std::string times_text(double before_us, double now_us) {
  const auto text = [](double us) { return us > 0 ? duration_text(us) : "none"; };
  return text(before_us) + " -> " + text(now_us);
}

}  // namespace cugate::core
