#include "io/formats/history_file.hpp"

#include <cmath>
#include <ostream>

#include "core/statistics/summary.hpp"
#include "io/formats/model_json.hpp"

namespace cugate::core {
namespace {

constexpr int history_version = 1;

json percent_of(const std::optional<double>& share) { return share ? json_number(*share * 100, 5) : json(); }

json series_json(const history_series& series, const history& past) {
  description described;
  described.name = series.name;
  described.id = series.id;
  described.headline = series.headline;
  const auto& keys = keys_for(series.headline);
  const auto number = [&series](double value) { return json_number(value, series.headline.is_timed() ? 6 : 15); };
  auto object = json::object();
  write_identity(object, described);
  object["device"] = series.device;
  put(object, "drift_percent", percent_of(series.drift()));
  object["steps"] = json::array();
  for (const auto& step : series.steps) {
    json item = {{"commit", step.commit}, {"date", step.date}, {keys.value, number(step.value)}};
    put(item, "change_percent", percent_of(step.change));
    put(item, "reason", step.reason);
    object["steps"].push_back(std::move(item));
  }
  put(object, "test_case", series.test_case);
  for (const auto& met : series.conditions)
    write_details(object["conditions"].emplace_back(json::object()), met, false);
  object["change_points"] = json::array();
  for (const auto& point : series.change_points) {
    const auto& origin = past.origins.at(series.results.at(point.first_result).origin);
    json item = {{"commit", origin.commit}};
    put(item, "date", origin.date);
    put(item, "change_percent", percent_of(point.change()));
    item.update({{keys.reference, number(point.before)},
                 {keys.now, number(point.after)},
                 {"first_result", point.first_result},
                 {"group", point.group}});
    object["change_points"].push_back(std::move(item));
  }
  auto& results = object["results"] = json::array();
  for (const auto& kept : series.results) {
    const auto& origin = past.origins.at(kept.origin);
    auto& item = results.emplace_back(json::object());
    item["source"] = origin.source;
    put(item, "commit", origin.commit);
    put(item, "date", origin.date);
    put(item, "card", origin.card);
    if (kept.conditions > 0) item["conditions"] = kept.conditions;
    item[keys.value] = number(kept.value);
  }
  return object;
}

json group_json(const change_group& group, const history& past) {
  json object = {{"device", past.series.at(group.members.front().series).device}, {"commit", group.commit}};
  put(object, "date", group.date);
  object.update({{"good", group.good}, {"bad", group.bad}});
  if (group.commits) object["commits"] = *group.commits;
  put(object, "differences", group.differences);
  put(object, "bisect", group.bisect);
  for (const auto& member : group.members) object["series"].push_back(member.series);
  return object;
}

}  // namespace

std::optional<double> history_series::drift() const {
  if (steps.empty()) return std::nullopt;
  double factor = 1;
  for (const auto& step : steps) factor *= 1 + step.change.value_or(0);
  return factor - 1;
}

std::optional<double> change_point::change() const {
  return before != 0 ? std::optional((after - before) / std::abs(before)) : std::nullopt;
}

void write_history(const fs::path& path, const history& past) {
  json head = {{"format", history_format}, {"version", history_version}};
  put(head, "since", past.since);
  auto& groups = head["change_groups"] = json::array();
  for (const auto& group : past.groups) groups.push_back(group_json(group, past));
  // A series at a time, since the tree of all of them would take several times their memory.
  write_file(path, [&](std::ostream& out) {
    auto opening = compact_json(head);
    opening.pop_back();
    out << opening << ",\"series\":[";
    for (const auto& series : past.series)
      out << (&series == &past.series.front() ? "\n" : ",\n") << compact_json(series_json(series, past));
    out << "\n]}\n";
  });
}

void read_kept_results(const field& root, const std::function<void(const result&)>& add) {
  root.require_version(history_version);
  for (const auto& series : root.at("series").items()) {
    result kept;
    read_identity(kept, series);
    kept.device = series.at("device").text();
    kept.test_case = series.text_or("test_case");
    auto& taken = kept.runs_to_change().emplace_back();
    const auto conditions = series.items_at("conditions");
    for (const auto& item : series.at("results").items()) {
      const auto index = item.find("conditions");
      const auto which = index ? static_cast<std::size_t>(index->integer()) : 0;
      if (index && which >= conditions.size()) index->fail("the series has no such conditions");
      if (!conditions.empty()) read_details(kept, conditions[which]);
      kept.commit = item.text_or("commit");
      taken.card = item.text_or("card");
      const auto value = item.at(keys_for(kept.headline).value);
      taken.values[kept.headline] = kept.headline.is_timed() ? value.positive() : value.number();
      if (fault_in_samples({value.number()}, kept.headline)) value.fail("no run can have this value");
      add(kept);
    }
  }
}

}  // namespace cugate::core
