#include "formats/model_json.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/summary.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

json json_of(const assertion& asked) {
  auto object = json::object();
  put(object, "tolerance", json_of(asked.tolerance));
  put(object, "host_factor", core::json_of(asked.host_factor));
  put(object, "host_growth_us", core::json_of(asked.host_growth_us));
  if (asked.advisory) object["advisory"] = *asked.advisory;
  return object;
}

assertion read_assertion(const field& object) {
  object.allow_only({"tolerance", "host_factor", "host_growth_us", "advisory"});
  assertion asked{tolerance_in(object), object.optional_positive("host_factor"),
                  object.optional_non_negative("host_growth_us"), std::nullopt};
  if (const auto why = object.find("advisory")) asked.advisory = why->text();
  return asked;
}

json json_of(const profile& seen) {
  auto kernels = json::array();
  for (const auto& kernel : seen.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"launches", kernel.launches},
                       {"time_us", json_number(kernel.time_us, 4)},
                       {"grid", kernel.grid},
                       {"block", kernel.block},
                       {"registers", kernel.registers},
                       {"shared_bytes", kernel.shared_bytes},
                       {"local_bytes", kernel.local_bytes}});
  }
  return {{"calls", core::json_of(seen.calls)}, {"kernels", kernels}};
}

std::array<std::int64_t, 3> read_shape(const field& list) {
  const auto sides = list.items();
  if (sides.size() != 3) list.fail("expected three numbers");
  return {sides[0].integer(), sides[1].integer(), sides[2].integer()};
}

profile read_profile(const field& object) {
  object.allow_only({"calls", "kernels"});
  profile seen{{}, object.numbers_by_key("calls")};
  for (const auto& kernel : object.at("kernels").items()) {
    kernel.allow_only({"name", "launches", "time_us", "grid", "block", "registers", "shared_bytes", "local_bytes"});
    seen.kernels.push_back({kernel.at("name").text(), kernel.at("launches").integer(),
                            kernel.at("time_us").non_negative(), read_shape(kernel.at("grid")),
                            read_shape(kernel.at("block")), kernel.at("registers").integer(),
                            kernel.at("shared_bytes").integer(), kernel.at("local_bytes").integer()});
  }
  return seen;
}

json json_of(const variance& known) {
  if (known.df <= 0) return {};
  return {{"percent", json_number(std::sqrt(known.value) * 100, 4)}, {"df", json_number(known.df)}};
}

variance variance_in(const field& parent, const char* key) {
  const auto object = parent.find(key);
  if (!object) return {};
  object->allow_only({"percent", "df"});
  const double deviation = object->at("percent").non_negative() / 100;
  const double df = object->at("df").positive();
  if (deviation > 100 || df > 1e6) object->fail("this is no spread that runs could have");
  return {deviation * deviation, df};
}

card_runs read_card(const field& object) {
  object.allow_only({"card", "times_us", "host_us", "clock_mhz"});
  const auto times = object.at("times_us");
  card_runs card{object.text_or("card"), times.numbers(), object.optional_non_negative("host_us"),
                 object.optional_positive("clock_mhz")};
  if (const auto fault = fault_in_samples(card.times_us)) times.fail(*fault);
  if (*std::min_element(card.times_us.begin(), card.times_us.end()) < shortest_time_us) times.fail("a time is zero");
  return card;
}

}  // namespace

json json_of(const tolerance& allowed) {
  auto object = json::object();
  put(object, "percent", json_of(allowed.percent));
  put(object, "us", json_of(allowed.us));
  return object;
}

tolerance tolerance_in(const field& parent) {
  const auto object = parent.find("tolerance");
  if (!object) return {};
  if (!object->raw().is_object()) object->fail(R"(write it as {"percent": 2, "us": 0.5}; either key may be left out)");
  object->allow_only({"percent", "us"});
  return {object->optional_non_negative("percent"), object->optional_non_negative("us")};
}

json json_of(const axis_value& value) {
  return std::visit([](const auto& held) { return json(held); }, value);
}

std::map<std::string, axis_value> read_axes(const field& axes) {
  std::map<std::string, axis_value> values;
  for (const auto& [name, value] : axes.members()) {
    if (value.raw().is_string()) {
      values[name] = value.text();
    } else if (value.raw().is_number_integer() && (value.number() < 0 || value.raw().get<std::int64_t>() >= 0)) {
      values[name] = value.raw().get<std::int64_t>();
    } else if (json_number(value.number()).is_number_integer()) {  // 2.0 and 2 are one value: tools rewrite them
      values[name] = value.integer();
    } else {
      values[name] = value.number();
    }
  }
  return values;
}

void write_identity(json& object, const description& described) {
  object["name"] = described.name;
  put(object, "target", described.id.target);
  object["test"] = described.id.test;
  for (const auto& [axis, value] : described.id.axes) object["axes"][axis] = json_of(value);
  put(object, "label", described.id.label);
  put(object, "series", described.id.series);
}

void write_details(json& object, const description& described) {
  put(object, "commit", described.commit);
  put(object, "dirty", described.dirty);
  put(object, "setup", described.setup);
  put(object, "work", json_of(described.work));
  put(object, "software", described.software);
  put(object, "assertion", json_of(described.assertion));
  if (described.profile) object["profile"] = json_of(*described.profile);
}

description read_description(const field& object) {
  description described;
  described.name = object.at("name").text();
  described.id = {
      object.text_or("target"), object.at("test").text(), {}, object.text_or("label"), object.text_or("series")};
  if (const auto axes = object.find("axes")) described.id.axes = read_axes(*axes);
  described.commit = object.text_or("commit");
  described.dirty = object.flag_or_false("dirty");
  described.setup = object.texts_by_key("setup");
  described.work = object.numbers_by_key("work");
  described.software = object.texts_by_key("software");
  if (const auto asked = object.find("assertion")) described.assertion = read_assertion(*asked);
  if (const auto seen = object.find("profile")) described.profile = read_profile(*seen);
  return described;
}

json json_of(const baseline_entry& entry) {
  auto object = json::object();
  write_identity(object, entry);
  put(object, "tolerance", json_of(entry.tolerance));
  put(object, "note", entry.note);
  put(object, "reason", entry.reason);
  put(object, "date", entry.date);
  write_details(object, entry);
  auto earlier = json::object();
  put(earlier, "process", json_of(entry.earlier_spread.process));
  put(earlier, "card", json_of(entry.earlier_spread.card));
  put(object, "earlier_spread", earlier);
  for (const auto& card : entry.cards) {
    auto runs = json::object();
    put(runs, "card", card.card);
    put(runs, "host_us", json_of(card.host_us));
    put(runs, "clock_mhz", json_of(card.clock_mhz));
    runs["times_us"] = json_of(card.times_us, 17);
    object["cards"].push_back(std::move(runs));
  }
  return object;
}

baseline_entry read_baseline_entry(const field& object) {
  const field named(object.raw(), formatted("{} ({})", object.place(), object.at("name").text()));
  named.allow_only({"name", "target", "test", "axes", "label", "series", "tolerance", "note", "reason", "date",
                    "commit", "dirty", "setup", "work", "software", "assertion", "profile", "earlier_spread", "cards"});
  baseline_entry entry;
  static_cast<description&>(entry) = read_description(named);
  entry.tolerance = tolerance_in(named);
  entry.note = named.text_or("note");
  entry.reason = named.text_or("reason");
  entry.date = named.text_or("date");
  if (const auto earlier = named.find("earlier_spread")) {
    earlier->allow_only({"process", "card"});
    entry.earlier_spread = {variance_in(*earlier, "process"), variance_in(*earlier, "card")};
  }
  for (const auto& card : named.at("cards").items()) entry.cards.push_back(read_card(card));
  if (entry.cards.empty()) named.fail("there are no runs");
  return entry;
}

}  // namespace cugate::core
