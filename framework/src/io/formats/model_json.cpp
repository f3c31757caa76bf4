#include "io/formats/model_json.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics/summary.hpp"
#include "io/formats/profile_json.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

json json_of(const assertion& asked) {
  auto object = json::object();
  put(object, "tolerance", json_of(asked.tolerance));
  put(object, "host_factor", core::json_of(asked.host_factor));
  put(object, "host_growth_us", core::json_of(asked.host_growth_us));
  if (asked.advisory) object["advisory"] = *asked.advisory;
  put(object, "each_kernel", asked.each_kernel);
  put(object, "each_range", asked.each_range);
  return object;
}

assertion read_assertion(const field& object) {
  object.allow_only({"tolerance", "host_factor", "host_growth_us", "advisory", "each_kernel", "each_range"});
  assertion asked{tolerance_in(object), object.optional_positive("host_factor"),
                  object.optional_non_negative("host_growth_us"), std::nullopt};
  if (const auto why = object.find("advisory")) asked.advisory = why->text();
  asked.each_kernel = object.flag_or_false("each_kernel");
  asked.each_range = object.flag_or_false("each_range");
  return asked;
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

// Version 1 gave these two a key of their own, and one number for each card.
constexpr std::array<std::pair<const char*, quantity_kind>, 2> typical_keys = {
    {{"host_us", quantity_kind::host_time}, {"clock_mhz", quantity_kind::sm_clock}}};

json json_of(const card_runs& card, const description& entry) {
  auto object = json::object();
  auto others = card.values;
  others.erase(entry.headline);
  put(object, "card", card.card);
  for (const auto& [key, kind] : typical_keys) {
    if (others.count(kind) == 0) continue;
    object[key] = json_number(median(others.at(kind)), 6);
    if (others.at(kind).size() == 1) others.erase(kind);
  }
  object[keys_for(entry.headline).values] = core::json_of(card.values.at(entry.headline), 17);
  put(object, "accepted", card.accepted);
  for (const auto& [of, values] : others) object["quantities"][key_of(of)] = core::json_of(values, 17);
  put(object, "late_card", card.late_card);
  if (card.late_runs > 0) object["late_runs"] = card.late_runs;
  // Last, next to where another card would be added, so that git sees a conflict between adding and replacing.
  put(object, "runs", join(card.run_ids, " "));
  return object;
}

std::vector<double> read_values(const field& list, const quantity& of) {
  auto values = list.numbers();
  if (const auto fault = fault_in_samples(values, of)) list.fail(*fault);
  return values;
}

card_runs read_card(const field& object, const quantity& headline) {
  const char* values_key = keys_for(headline).values;
  object.allow_only(
      {"card", values_key, "host_us", "clock_mhz", "runs", "accepted", "quantities", "late_runs", "late_card"});
  card_runs card{object.text_or("card"), {}, split(object.text_or("runs"), ' '), object.flag_or_false("accepted")};
  for (const auto& [key, kind] : typical_keys) {
    if (const auto typical = object.optional_non_negative(key)) card.values[kind] = {*typical};
  }
  if (const auto others = object.find("quantities")) {
    for (const auto& [key, values] : others->members()) {
      const auto of = quantity_with_key(key);
      if (!of) values.fail("this version of cugate has no such quantity");
      card.values[*of] = read_values(values, *of);
    }
  }
  const auto& values = card.values[headline] = read_values(object.at(values_key), headline);
  if (headline.is_timed() && *std::min_element(values.begin(), values.end()) < shortest_time_us) {
    object.at(values_key).fail("a time is zero");
  }
  card.late_card = object.flag_or_false("late_card");
  if (const auto late = object.find("late_runs")) {
    // Runs may have been deleted by hand.
    card.late_runs = std::min(static_cast<std::size_t>(std::max<std::int64_t>(late->integer(), 0)), values.size() - 1);
  }
  return card;
}

quantity headline_in(const field& parent) {
  const auto object = parent.find("quantity");
  if (!object) return {};
  object->allow_only({"kind", "unit", "better"});
  const auto direction = object->at("better").text();
  if (object->at("kind").text() == key_of(quantity_kind::registers)) return quantity_kind::registers;
  if (object->at("kind").text() != key_of(quantity_kind::counter)) object->fail("its kind must be \"counter\"");
  if (direction != "lower" && direction != "higher") object->fail(R"("better" must be "lower" or "higher")");
  return counter_in(object->text_or("unit"), direction == "lower" ? better::lower : better::higher);
}

}  // namespace

const value_keys& keys_for(const quantity& headline) {
  static constexpr value_keys of_time = {"time_us", "times_us", "samples_us", "reference_us", "now_us"};
  static constexpr value_keys of_other = {"value", "values", "samples", "reference", "now"};
  return headline.kind == quantity_kind::time ? of_time : of_other;
}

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
  if (described.is_time()) return;
  auto& headline = object["quantity"] = {{"kind", key_of(described.headline)}};
  put(headline, "unit", described.headline.unit());
  headline["better"] = described.headline.better == better::lower ? "lower" : "higher";
}

void write_details(json& object, const description& described, bool for_baseline) {
  put(object, "commit", described.commit);
  put(object, "dirty", described.dirty);
  put(object, "setup", words_of(described.setup));
  put(object, "work", json_of(amounts_of(described.work)));
  put(object, "iterations", json_of(described.work.iterations));
  put(object, "software", words_of(described.software));
  put(object, "assertion", json_of(described.assertion));
  if (described.profile) object["profile"] = json_of(*described.profile, for_baseline);
}

void read_identity(description& described, const field& object) {
  described.name = object.at("name").text();
  described.id = {
      object.text_or("target"), object.at("test").text(), {}, object.text_or("label"), object.text_or("series")};
  if (const auto axes = object.find("axes")) described.id.axes = read_axes(*axes);
  respell_type_axis(described.id);
  described.headline = headline_in(object);
}

void read_details(description& described, const field& object) {
  described.commit = object.text_or("commit");
  described.dirty = object.flag_or_false("dirty");
  described.setup = setup_from(object.texts_by_key("setup"));
  described.work = work_from(object.numbers_by_key("work"));
  described.work.iterations = object.optional_positive("iterations");
  described.software = software_from(object.texts_by_key("software"));
  if (const auto asked = object.find("assertion")) described.assertion = read_assertion(*asked);
  if (const auto seen = object.find("profile")) described.profile = read_profile(*seen);
}

description read_description(const field& object) {
  description described;
  read_identity(described, object);
  read_details(described, object);
  return described;
}

void write_hand_settings(json& object, const hand_settings& by_hand) {
  put(object, "tolerance", json_of(by_hand.tolerance));
  put(object, "note", by_hand.note);
  put(object, "advisory", by_hand.advisory);
}

hand_settings hand_settings_in(const field& object) {
  return {tolerance_in(object), object.text_or("note"), object.flag_or_false("advisory")};
}

json json_of(const baseline_entry& entry) {
  auto object = json::object();
  write_identity(object, entry);
  write_hand_settings(object, entry.by_hand);
  put(object, "first_id", entry.first_id);
  put(object, "reason", entry.reason);
  put(object, "date", entry.date);
  write_details(object, entry, true);
  auto earlier = json::object();
  put(earlier, "process", json_of(entry.earlier_spread.process));
  put(earlier, "card", json_of(entry.earlier_spread.card));
  put(object, "earlier_spread", earlier);
  for (const auto& card : entry.cards) object["cards"].push_back(json_of(card, entry));
  return object;
}

baseline_entry read_baseline_entry(const field& object) {
  const field named(object.raw(), formatted("{} ({})", object.place(), object.at("name").text()));
  named.allow_only({"name",      "target",    "test",           "axes",     "label",      "series",
                    "quantity",  "tolerance", "note",           "advisory", "reason",     "date",
                    "commit",    "dirty",     "setup",          "work",     "iterations", "software",
                    "assertion", "profile",   "earlier_spread", "cards",    "first_id"});
  baseline_entry entry;
  static_cast<description&>(entry) = read_description(named);
  entry.by_hand = hand_settings_in(named);
  entry.reason = named.text_or("reason");
  entry.first_id = named.text_or("first_id");
  entry.date = named.text_or("date");
  if (const auto earlier = named.find("earlier_spread")) {
    earlier->allow_only({"process", "card"});
    entry.earlier_spread = {variance_in(*earlier, "process"), variance_in(*earlier, "card")};
  }
  for (const auto& card : named.at("cards").items()) entry.cards.push_back(read_card(card, entry.headline));
  if (entry.cards.empty()) named.fail("there are no runs");
  return entry;
}

}  // namespace cugate::core
