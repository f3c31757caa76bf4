#include "formats/plain_samples.hpp"

#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr int format_version = 1;

// Harnesses number their processes and cards as often as they name them.
std::string id_text(const field& id) { return id.raw().is_number() ? compact_json(id.raw()) : id.text(); }

}  // namespace

double microseconds_per(const field& unit) {
  const auto factor = microseconds_in(unit.text());
  if (!factor) unit.fail(formatted("'{}' is not ns, us, ms or s", unit.text()));
  return *factor;
}

result read_plain_samples(const field& line) {
  line.require_version(format_version, true);
  result measured;
  measured.name = line.at("name").text();
  measured.device = line.at("device").text();
  if (measured.name.empty() || measured.device.empty()) line.fail("the name and the device must not be empty");
  const auto slash = measured.name.rfind('/');
  const bool labelled = slash != std::string::npos && slash > 0 && slash + 1 < measured.name.size();
  measured.id.test = measured.test_case = labelled ? measured.name.substr(0, slash) : measured.name;
  if (labelled) measured.id.label = measured.name.substr(slash + 1);
  if (const auto method = line.find("method")) measured.setup["method"] = method->text();
  measured.commit = line.text_or("commit");

  auto& taken = measured.runs.emplace_back();
  taken.id = id_text(line.at("run"));
  if (const auto card = line.find("device_id")) taken.card = id_text(*card);
  taken.samples_us =
      field(line.at("samples").raw(), formatted("{}: {}: samples", line.place(), measured.name)).numbers();
  const double factor = microseconds_per(line.at("unit"));
  for (auto& sample : taken.samples_us) sample *= factor;
  summarise(measured, line.place());
  return measured;
}

}  // namespace cugate::core
