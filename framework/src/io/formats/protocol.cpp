#include "io/formats/protocol.hpp"

#include <algorithm>

#include "io/formats/model_json.hpp"
#include "io/formats/result_file.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

constexpr const char* request_file = "request.json";
constexpr const char* events_file = "events.jsonl";

// Each line starts with its kind.
void append_event(const fs::path& path, const char* kind, const json& details = json::object(),
                  const std::string& more_keys = "") {
  json event = {{"event", kind}};
  event.update(details);
  auto line = compact_json(event);
  std::ofstream out(path, std::ios::binary | std::ios::app);
  out << line.insert(line.size() - 1, more_keys) << '\n';
  out.close();
  if (!out) throw input_error(formatted("{}: cannot write; is the disk full?", path.string()));
}

bool is_event(const std::string& line, const char* kind) {
  return starts_with(line, formatted(R"({{"event":"{}")", kind));
}
bool read_whole_line(std::istream& in, std::string& line) { return std::getline(in, line) && !in.eof(); }

json error_json(const std::optional<std::string>& error) { return error ? json{{"error", *error}} : json::object(); }

std::optional<std::string> error_in(const field& event) {
  const auto error = event.find("error");
  return error ? std::optional(error->text()) : std::nullopt;
}

json case_json(const test_case& test) {
  auto axes = json::object();
  for (const auto& [axis, value] : test.id.axes) axes[axis] = core::json_of(value);
  return {{"name", test.name}, {"test", test.id.test}, {"axes", axes}};
}

test_case read_case(const field& object) {
  return {object.at("name").text(), {"", object.at("test").text(), read_axes(object.at("axes")), "", ""}};
}

case_result read_ended_case(const field& event) {
  case_result ended{{event.at("name").text(), {}}};
  for (const auto& one : event.items_at("results")) ended.measurements.push_back(read_result(one));
  std::sort(ended.measurements.begin(), ended.measurements.end(), [](auto& a, auto& b) { return a.id < b.id; });
  if (const auto why = event.find("skipped")) ended.skip = skipped{why->text(), event.flag_or_false("required")};
  if (const auto why = error_in(event)) ended.fail({*why});
  ended.source = {event.text_or("file"), event.at("line").integer()};
  ended.seconds = event.at("cost_s").non_negative();
  ended.wants_counters = event.flag_or_false("wants_counters");
  return ended;
}

}  // namespace

worker_channel::worker_channel(const fs::path& folder) : events_(folder / events_file) {
  append_event(events_, "hello", {{"version", protocol_version}});
  const auto path = folder / request_file;
  const auto document = parse_json(read_file(path), path.string());
  const field root(document, path.string());
  root.require_version(protocol_version);
  request_.purpose = purpose_named(root.at("purpose").text());
  for (const auto& name : root.items_at("cases")) request_.cases.insert(name.text());
  for (const auto& axis : root.items_at("axes")) request_.axes.push_back(axis.text());
  for (const auto& symbol : root.items_at("kernels")) request_.kernels.push_back(symbol.text());
  if (const auto seed = root.find("shuffle_seed")) request_.shuffle_seed = static_cast<unsigned>(seed->integer());
}

void worker_channel::list(const std::vector<test_case>& cases) const {
  auto listed = json::array();
  for (const auto& test : cases) listed.push_back(case_json(test));
  append_event(events_, "list", {{"cases", listed}});
}

void worker_channel::wait_for_gpu() const { append_event(events_, "wait_for_gpu"); }
void worker_channel::have_gpu(const std::string& device) const {
  append_event(events_, "have_gpu", {{"device", device}});
}
void worker_channel::start_suite(const std::string& name) const {
  append_event(events_, "start_suite", {{"name", name}});
}
void worker_channel::start_case(const std::string& name) const {
  append_event(events_, "start_case", {{"name", name}});
}

void worker_channel::end_case(const case_result& ended) const {
  json event = {
      {"name", ended.test.name}, {"file", ended.source.file}, {"line", ended.source.line}, {"cost_s", ended.seconds}};
  std::vector<std::string> results;
  results.reserve(ended.measurements.size());
  for (const auto& one : ended.measurements) results.push_back(result_line(one));
  if (ended.skip) event.update({{"skipped", ended.skip->why}, {"required", ended.skip->required}});
  if (ended.error) event["error"] = ended.error->why;
  put(event, "wants_counters", ended.wants_counters);
  append_event(events_, "end_case", event, formatted(R"(,"results":[{}])", join(results, ",")));
}

void worker_channel::end_suite(const std::optional<std::string>& error) const {
  append_event(events_, "end_suite", error_json(error));
}
void worker_channel::end(const std::optional<std::string>& error) const {
  append_event(events_, "end", error_json(error));
}
void worker_channel::give_up() const { append_event(events_, "give_up"); }

supervisor_channel::supervisor_channel(const fs::path& folder, const worker_request& request)
    : events_(folder / events_file) {
  fs::remove(events_);
  json document = {{"version", protocol_version},
                   {"purpose", name_of(request.purpose)},
                   {"cases", request.cases},
                   {"axes", request.axes},
                   {"kernels", request.kernels}};
  if (request.shuffle_seed) document["shuffle_seed"] = *request.shuffle_seed;
  write_file(folder / request_file, compact_json(document));
}

worker_progress supervisor_channel::progress() {
  std::ifstream in(events_, std::ios::binary);
  in.seekg(seen_up_to_);
  for (std::string line; read_whole_line(in, line); ++progress_.events) {
    seen_up_to_ += static_cast<std::streamoff>(line.size()) + 1;
    progress_.cases += is_event(line, "end_case") ? 1 : 0;
    progress_.waits_for_gpu = is_event(line, "wait_for_gpu");
  }
  return progress_;
}

worker_report supervisor_channel::report(const std::string& program) const {
  using stage = worker_report::stage;
  worker_report found;
  std::string gpu;
  std::ifstream in(events_, std::ios::binary);
  for (std::string line; read_whole_line(in, line);) {
    const auto document = parse_json(line, program);
    const field event(document, program);
    const auto kind = event.at("event").text();
    if (kind == "hello") {
      if (event.at("version").integer() != protocol_version)
        throw input_error(formatted("{} was built with another version of cugate; rebuild it with this one", program));
      found.reached = stage::greeted;
    } else if (kind == "list") {
      found.listed.emplace();
      for (const auto& test : event.at("cases").items()) found.listed->push_back(read_case(test));
    } else if (kind == "have_gpu") {
      gpu = event.at("device").text();
    } else if (kind == "start_suite") {
      found.running_suite = event.at("name").text();
    } else if (kind == "start_case") {
      found.running_case = event.at("name").text();
    } else if (kind == "end_case") {
      auto ended = read_ended_case(event);
      ended.gpu = gpu;
      // A main() may run the tests more than once.
      auto& kept = found.finished[ended.test.name];
      if (!kept.error) kept = std::move(ended);
      found.running_case.reset();
    } else if (kind == "end_suite") {
      if (const auto error = error_in(event)) found.suite_errors.emplace(found.running_suite.value_or(""), *error);
      found.running_suite.reset();
    } else if (kind == "end") {
      found.reached = stage::ended;
      found.error = found.error ? found.error : error_in(event);
    } else if (kind == "give_up") {
      found.reached = stage::gave_up;
    }
  }
  return found;
}

std::string case_text(const test_case& test) { return compact_json(case_json(test)); }

test_case parse_case(const std::string& text) {
  const auto document = parse_json(text, "the case");
  return read_case(field(document, "the case"));
}

}  // namespace cugate::core
