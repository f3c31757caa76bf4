// `cugate bisect`: builds and compares the commits that the search asks for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "drive/revisions/command_builds.hpp"
#include "drive/revisions/commit_range.hpp"
#include "drive/revisions/revision_builds.hpp"
#include "drive/revisions/slowdown_search.hpp"
#include "support/name_filter.hpp"

namespace cugate::core {

struct bisect_request : revision_options {
  std::string good;
  std::string bad = "HEAD";
  std::string only;
};

/// The bad commit against the good one.
struct bisect_start {
  std::vector<judged> compared;           // the worst first
  std::optional<commit_change> followed;  // that one, if it is clearly slower
  std::vector<disputed_setting> left_to_commits;
  std::vector<std::string> unexplained_settings;
  bool leaves_out_changes = false;  // that are not committed
};

class bisection {
 public:
  /// Throws input_error if there is no range of commits between the two.
  bisection(bisect_request request, const settings& given);

  const fs::path& repository() const { return by_cmake_ ? by_cmake_->repository() : by_command_->repository(); }
  const parting& good() const { return good_; }
  const std::string& bad() const { return bad_; }

  /// Different tests may have different culprits, so it chooses one to follow: the worst, and an advisory one only if
  /// no other is slower.
  bisect_start start();
  found_steps search(const commit_change& followed, const std::function<void(const tried_commit&)>& tell);
  /// That searches another range for the same test.
  std::string command_for(const std::string& good, const std::string& bad) const;

 private:
  void settle_cmake_settings(bisect_start& found);
  const built_tests& build(side where, const std::string& commit);
  std::vector<judged> measure(const std::string& fast, const std::string& commit, effort how);
  commit_change compare(const std::string& fast, const std::string& commit, effort how);

  bisect_request request_;
  settings given_;
  name_filter wanted_;
  std::optional<revision_builds> by_cmake_;  // or else
  std::optional<command_builds> by_command_;
  parting good_;
  std::string bad_;
  names targets_;  // to build, since others cost time and may be broken; all if it is empty

  // Unknown as far as the bad commit ran into the time limit before it told them.
  std::optional<std::string> test_;
  std::optional<std::pair<identity, quantity>> followed_;

  std::map<side, std::pair<std::string, built_tests>> sides_;  // the commit that each is at, and its tests
};

}  // namespace cugate::core
