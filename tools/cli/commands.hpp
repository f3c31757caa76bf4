// The tool's commands. Each returns its exit status, and throws input_error for wrong usage or unreadable input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "support/files.hpp"

namespace cugate::cli {

namespace fs = std::filesystem;

constexpr int gate_holds = 0;
constexpr int gate_fails = 1;
constexpr int wrong_usage = 2;

struct build_options {
  std::string folder;
  std::string config;  // for multi-config generators
};

struct input_options {
  std::vector<std::string> paths;
  std::string only;
  std::vector<double> percentiles;
};

struct output_options {
  std::string json;
  std::string markdown;
  std::string junit;
  bool annotations = false;
};

struct write_options {
  std::string reason;
  bool add = false;
  bool force = false;
};

/// A program of another harness, without a build tree.
struct benchmark_options {
  std::string name;
  std::string format;
  bool host = false;
};

struct record_options {
  build_options build;
  benchmark_options benchmark;
  std::vector<std::string> command;
  std::string baselines;
  write_options write;
  std::string only;
  unsigned runs = 10;
  bool runs_are_given = false;
  bool local = false;
};
int record(const record_options& options, const core::settings& given);

struct accept_options {
  input_options input;
  write_options write;
  std::string baselines;
};
int accept(const accept_options& options, const core::settings& given);

struct check_options {
  input_options input;  // with a benchmark, its paths are the command
  benchmark_options benchmark;
  output_options output;
  std::string baselines;
  std::string tolerance;
  std::string against;
  bool complete = false;
};
int check(const check_options& options, const core::settings& read);

struct audit_options {
  build_options build;
  std::string baselines;
  std::vector<std::string> results;
};
int audit(const audit_options& options, const core::settings& given);

struct prune_options {
  build_options build;
  std::string baselines;
  std::string only;
  std::string device;
};
int prune(const prune_options& options, const core::settings& given);

struct rename_options {
  std::string baselines;
  std::string from;
  std::string to;
  bool target = false;
};
int rename(const rename_options& options, const core::settings& given);

struct history_options {
  std::string baselines;
  std::vector<std::string> results;
  std::string since;
  std::string only;
  std::string json;
};
int history(const history_options& options, const core::settings& given);

struct ctest_options {
  build_options build;
  std::string step;
  std::string executable;
};
int ctest_step(const ctest_options& options, const core::settings& given);

}  // namespace cugate::cli
