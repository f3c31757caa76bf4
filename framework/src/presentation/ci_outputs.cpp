#include "presentation/ci_outputs.hpp"

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "presentation/message.hpp"
#include "presentation/printable.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

using boost::property_tree::ptree;

std::string command_data(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A");
}

std::string command_property(const std::string& text) {
  return replace_all(replace_all(command_data(printable(text)), ":", "%3A"), ",", "%2C");
}

ptree& add_case(ptree& suite, const std::string& group, const std::string& name) {
  auto& test = suite.add_child("testcase", {});
  test.put("<xmlattr>.classname", printable(group));
  test.put("<xmlattr>.name", printable(name));
  return test;
}

}  // namespace

std::string annotations(const gate_report& report) {
  std::string text;
  for (const auto& problem : report.problems)
    text += formatted("::error title=cugate::{}\n", command_data(printable(problem)));
  for (const auto& item : report.results) {
    if (!needs_attention(item)) continue;
    const auto& measured = item.result;
    text += item.verdict.fails ? "::error " : item.verdict.kind == outcome::improved ? "::notice " : "::warning ";
    if (!measured.file.empty()) {
      text += formatted("file={},line={},", command_property(measured.file), measured.line);
    }
    text +=
        formatted("title={}::{}\n", command_property(formatted("{}: {}", measured.name, name_of(item.verdict.kind))),
                  command_data(verdict_message(item)));
  }
  for (const auto& change : report.baseline_changes) {
    text += formatted("::notice title=Differs from the target branch::{}\n", command_data(printable(change)));
  }
  return text;
}

std::string junit_xml(const gate_report& report) {
  ptree document;
  auto& suite = document.add_child("testsuites.testsuite", {});
  std::map<std::string, std::size_t> counts;
  const auto mark = [&counts](ptree& test, const std::string& state, const std::string& reason,
                              const std::string& text) {
    test.put(state, text).put("<xmlattr>.message", printable(reason));
    ++counts[state];
  };
  for (const auto& item : report.results) {
    const auto& decided = item.verdict;
    auto& test = add_case(suite, suite_of(item.result.id), item.result.name);
    if (!item.result.file.empty()) {
      test.put("<xmlattr>.file", printable(item.result.file));
      test.put("<xmlattr>.line", formatted("{}", item.result.line));
    }
    if (decided.fails) {
      mark(test, decided.kind == outcome::error ? "error" : "failure", decided.reason, verdict_message(item));
    } else if (decided.is_proven()) {
      test.put("system-out", verdict_line(item));
    } else {
      mark(test, "skipped", formatted("{}: {}", name_of(decided.kind), decided.reason), verdict_message(item));
    }
  }
  for (const auto& problem : report.problems) mark(add_case(suite, "cugate", problem), "failure", problem, "");
  suite.put("<xmlattr>.name", "cugate");
  suite.put("<xmlattr>.tests", formatted("{}", report.results.size() + report.problems.size()));
  suite.put("<xmlattr>.failures", formatted("{}", counts["failure"]));
  suite.put("<xmlattr>.errors", formatted("{}", counts["error"]));
  suite.put("<xmlattr>.skipped", formatted("{}", counts["skipped"]));
  std::ostringstream out;
  boost::property_tree::write_xml(out, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return out.str();
}

}  // namespace cugate::core
