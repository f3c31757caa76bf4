// How each baseline has moved, and the results that were kept along the way.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/result.hpp"
#include "support/files.hpp"

namespace cugate::core {

class field;

constexpr const char* history_format = "cugate-history";

struct history_step {
  std::string commit;  // that changed the baseline
  std::string date;    // ISO 8601
  double value = 0;
  std::optional<double> change;  // as a share; none on the first step, from zero, and after a change of setup
  std::string reason;
};

/// Where kept results come from. Many share one.
struct result_origin {
  std::string source;
  std::string commit;  // that was measured
  std::string card;
  std::string date{};  // of that commit
};

/// The median of the runs at one commit, on one card and under the same conditions.
struct kept_result {
  std::size_t origin = 0;      // of the history's
  std::size_t conditions = 0;  // of the series'
  double value = 0;
};

/// A lasting step in the kept results.
struct change_point {
  std::size_t first_result = 0;  // at the new level
  double before = 0;
  double after = 0;
  std::size_t group = 0;  // of the history's

  /// As a share. Nothing from a level of zero.
  std::optional<double> change() const;
};

/// Measurements of one device that stepped together.
struct change_group {
  struct member {
    std::size_t series = 0;
    std::size_t point = 0;
  };

  std::vector<member> members;  // the clearest step for the worse first
  std::string commit;           // the likeliest first one that was measured at the new levels
  std::string date;
  std::string good;                      // the step came after this commit
  std::string bad;                       // and no later than this one; the same if no commit made it
  std::optional<std::size_t> commits;    // in that range, if git knows
  std::vector<std::string> differences;  // what else changed there: "driver 570 -> 580"
  std::string bisect;                    // a command, if a commit may have made something worse
};

struct history_series {
  std::string name;
  identity id;
  quantity headline;
  std::string device;
  std::vector<history_step> steps;  // oldest first
  std::vector<kept_result> results;
  std::string test_case{};
  std::vector<description> conditions{};  // of which only the setup, the work and the software are kept
  std::vector<change_point> change_points{};

  /// The steps' changes, compounded. Nothing without a baseline.
  std::optional<double> drift() const;
};

struct history {
  std::string since;  // a git revision, as the user named it
  std::vector<history_series> series;
  std::vector<result_origin> origins{};
  std::vector<change_group> groups{};  // oldest first
  std::size_t searched = 0;            // series with enough results to look for a step
  std::set<std::string> warnings{};    // of what could not be read or used
};

void write_history(const fs::path& path, const history& past);
/// The kept results in what that wrote, each as one run without samples.
void read_kept_results(const field& root, const std::function<void(const result&)>& add);

}  // namespace cugate::core
