#include "support/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "support/files.hpp"
#include "support/fork_server.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::vector<std::string> environment_of(const command& to_run) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (to_run.variables.count({*entry, std::strcspn(*entry, "=")}) == 0) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : to_run.variables) {
    if (value) entries.push_back(formatted("{}={}", name, *value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

constexpr std::uintmax_t most_output_bytes = std::uintmax_t{4} << 30;
constexpr std::size_t most_error_bytes = std::size_t{16} << 20;

bool has_printed_too_much(const fs::path& path) {
  std::error_code not_yet;
  return fs::file_size(path, not_yet) > most_output_bytes && !not_yet;
}

process_result never_started(const command& to_run, int error) {
  std::error_code unreadable;
  const bool lacks_folder = !to_run.folder.empty() && !fs::is_directory(to_run.folder, unreadable);
  const auto where = lacks_folder ? " in " + to_run.folder : "";
  return {process_end::not_started, std::nullopt,
          formatted("could not start{}: {}", where, std::generic_category().message(error))};
}

process_result ended_with(int status) {
  if (WIFEXITED(status))
    return {process_end::exited, WEXITSTATUS(status), formatted("exited with {}", WEXITSTATUS(status))};
  return {process_end::killed, std::nullopt, formatted("was killed by signal {}", WTERMSIG(status))};
}

template <class Running>
process_result followed(Running& running, const command& to_run, const fs::path& out, const fs::path& err) {
  using clock = std::chrono::steady_clock;
  const auto start = clock::now();
  std::optional<process_result> cut_short;
  std::optional<program_end> ended;
  for (auto last_progress = start; !(ended = running.wait_for(std::chrono::milliseconds(50)));) {
    if (cut_short) continue;
    if (to_run.has_progressed && to_run.has_progressed()) last_progress = clock::now();
    if (clock::now() > last_progress + to_run.timeout) {
      cut_short = {process_end::timed_out, std::nullopt, formatted("did not end within {} s", to_run.timeout.count())};
    } else if (has_printed_too_much(out) || has_printed_too_much(err)) {
      cut_short = {process_end::killed, std::nullopt, formatted("printed more than {} GiB", most_output_bytes >> 30)};
    } else if (deferred_signals::is_pending()) {
      cut_short = {process_end::killed, std::nullopt, "was interrupted"};
    }
    if (cut_short) running.end_program();
  }
  if (ended->start_error != 0) return never_started(to_run, ended->start_error);
  auto result = cut_short.value_or(ended_with(ended->status));
  result.seconds = std::chrono::duration<double>(clock::now() - start).count();
  if (to_run.output_file.empty()) result.out = read_file(out);
  result.err = read_end_of(err, most_error_bytes);
  return result;
}

}  // namespace

std::string process_result::ending_and_cause() const {
  constexpr std::size_t enough = 1 << 16;
  const auto lines = split(std::string_view(err).substr(err.size() - std::min(err.size(), enough)), '\n');
  return lines.empty() ? ending : formatted("{} ({})", ending, one_line(lines.back().substr(0, 400)));
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

std::optional<std::string> start_time_of(long process) {
  std::string status;
  std::getline(std::ifstream(formatted("/proc/{}/stat", process)), status);
  // The fields after the program's name, which may hold anything.
  const auto fields = split(status.substr(status.rfind(')') + 1), ' ');
  return fields.size() > 19 && fields.front() != "Z" ? std::optional(fields[19]) : std::nullopt;
}

std::vector<std::string> command_line_of(long process) {
  std::ifstream file(formatted("/proc/{}/cmdline", process));
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

std::unique_ptr<guardian> start_process(const command& to_run, const fs::path& output, const fs::path& errors) {
  auto words = to_run.words;
  auto environment = environment_of(to_run);
  return std::make_unique<guardian>(program_start{pointers_to(words).data(), pointers_to(environment).data(),
                                                  to_run.folder.c_str(), output.c_str(), errors.c_str(),
                                                  to_run.ends_leftovers, to_run.before_start});
}

process_result run_process(const command& to_run) {
  // Files and not pipes: a grandchild that keeps a pipe open would keep us waiting.
  const scratch_folder scratch;
  const auto out = to_run.output_file.empty() ? scratch.path() / "out" : to_run.output_file;
  const auto err = scratch.path() / "err";
  if (to_run.server == nullptr) return followed(*start_process(to_run, out, err), to_run, out, err);
  to_run.server->start_copy(to_run.variables, out, err);
  return followed(*to_run.server, to_run, out, err);
}

}  // namespace cugate::core
