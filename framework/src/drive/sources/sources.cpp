#include "drive/sources/sources.hpp"

#include <map>

#include "support/text.hpp"

namespace cugate::core {

// Each kind is a file of this folder, which defines <kind>_source(). That throws input_error for a wrong command.
#define CUGATE_SOURCE_KINDS(KIND) KIND(googletest) KIND(pytest) KIND(nvbench) KIND(google) KIND(samples)

#define CUGATE_DECLARE(kind) std::shared_ptr<source> kind##_source(const target& declared);
CUGATE_SOURCE_KINDS(CUGATE_DECLARE)

namespace {

#define CUGATE_ROW(kind) {#kind, kind##_source},
const std::map<std::string, std::shared_ptr<source> (*)(const target&)>& source_kinds() {
  static const std::map<std::string, std::shared_ptr<source> (*)(const target&)> kinds = {
      CUGATE_SOURCE_KINDS(CUGATE_ROW)};
  return kinds;
}

std::shared_ptr<source> source_for(const target& declared) {
  const auto make = value_in(source_kinds(), declared.kind);
  if (!make)
    throw input_error(formatted("its FORMAT is {}; use one of {}", declared.kind, join(benchmark_formats(), ", ")));
  return (*make)(declared);
}

}  // namespace

std::vector<std::string> benchmark_formats() {
  std::vector<std::string> formats;
  for (const auto& item : source_kinds()) {
    if (item.first != googletest_kind) formats.push_back(item.first);
  }
  return formats;
}

listed_target list_target(const target& declared, const settings& given) try {
  if (declared.is_kernel_check()) return {declared, {declared.as_one_case()}};
  return list_cases(declared, source_for(declared), given);
} catch (const input_error& failure) {
  throw input_error(formatted("{} cannot be run: {}", declared.name, failure.what()));
}

listed_target with_known_cases(const target& declared, std::vector<test_case> cases) {
  for (auto& test : cases) test.id.target = declared.name;
  return {declared, std::move(cases), std::nullopt, source_for(declared)};
}

}  // namespace cugate::core
