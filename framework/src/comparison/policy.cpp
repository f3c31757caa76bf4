#include "comparison/policy.hpp"

#include <array>
#include <cmath>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/variables.hpp"

namespace cugate::core {

policy policy_from_environment() {
  policy rules;
  rules.strict = strict_mode();
  rules.allow_new = switch_variable("CUGATE_ALLOW_NEW");
  if (const auto text = variable("CUGATE_TOLERANCE")) rules.tolerance = parse_tolerance(*text);
  return rules;
}

tolerance parse_tolerance(const std::string& text) {
  const auto refuse = [&text] {
    return input_error(formatted("'{}' is not a tolerance; write 2%, 0.5us or 2%,0.5us", text));
  };
  tolerance parsed;
  for (const auto& part : split(replace_all(text, " ", ""), ',')) {
    const auto digits = std::min(part.find_first_not_of("0123456789."), part.size());
    const auto number = parse_number(part.substr(0, digits));
    const auto unit = part.substr(digits);
    auto& field = unit == "%" ? parsed.percent : parsed.us;
    if (!number || field || (unit != "%" && !microseconds_in(unit))) throw refuse();
    field = *number * microseconds_in(unit).value_or(1);
  }
  if (parsed == tolerance{}) throw refuse();
  return parsed;
}

std::string tolerance_text(const tolerance& allowed) {
  std::vector<std::string> parts;
  if (allowed.percent) parts.push_back(shortest(*allowed.percent) + '%');
  if (allowed.us) parts.push_back(shortest(*allowed.us) + "us");
  return parts.empty() ? "unset" : join(parts, ",");
}

resolved_tolerance resolve_tolerance(const policy& rules, const description& measured, const baseline_suite& suite,
                                     double reference_us) {
  const auto* entry = suite.find(measured.id);
  const std::array<std::pair<const char*, tolerance>, 5> levels = {{
      {"override", rules.tolerance},
      {"entry", entry != nullptr ? entry->tolerance : tolerance{}},
      {"assertion", measured.assertion.tolerance},
      {"suite", suite.tolerance},
      {"default", {2.0, prior_for(measured).floor_us}},
  }};
  std::optional<resolved_tolerance> relative;
  std::optional<resolved_tolerance> absolute;
  for (const auto& [source, level] : levels) {
    if (!relative && level.percent) relative = {*level.percent / 100, source};
    if (!absolute && level.us)
      absolute = {*level.us / reference_us, formatted("{}, {} us", source, shortest(*level.us))};
  }
  return absolute->share > relative->share ? *absolute : *relative;
}

}  // namespace cugate::core
