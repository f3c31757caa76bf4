#include "support/fork_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <system_error>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

struct fork_reply {
  program_end ended;
  int takes_more = 0;
};

int checked(int status) {
  if (status < 0) throw std::system_error(errno, std::generic_category(), "the fork server");
  return status;
}

std::string path_to(int descriptor) { return formatted("/proc/{}/fd/{}", getpid(), descriptor); }

void write_whole(int pipe, const void* message, std::size_t size) {
  checked(static_cast<int>(write(pipe, message, size)));
}

void take_over(int stream, const std::string& path) {
  const int opened = checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  dup2(opened, stream);
  close(opened);
}

}  // namespace

fork_server::fork_server(command program) : errors_(checked(memfd_create("errors", MFD_CLOEXEC))) {
  checked(pipe2(requests_.data(), O_CLOEXEC));
  checked(pipe2(replies_.data(), O_CLOEXEC));
  program.variables[fork_server_variable] = formatted("{} {}", path_to(requests_[0]), path_to(replies_[1]));
  program.ends_leftovers = true;
  running_ = start_process(program, "/dev/null", path_to(errors_));
}

fork_server::~fork_server() {
  running_.reset();
  for (const int descriptor : {requests_[0], requests_[1], replies_[0], replies_[1], errors_}) close(descriptor);
}

bool fork_server::is_ready() {
  has_ended_ = has_ended_ || running_->wait_for({});
  return !has_ended_;
}

// A request is one write, of words that each end with a zero.
void fork_server::start_copy(const variable_changes& variables, const fs::path& output, const fs::path& errors) {
  auto request = output.string() + '\0' + errors.string() + '\0';
  for (const auto& [name, value] : variables) request += (value ? name + '=' + *value : name) + '\0';
  for (const auto& path : {output, errors}) std::ofstream{path};
  errors_of_copy_ = errors;
  write_whole(requests_[1], request.data(), request.size());
}

std::optional<program_end> fork_server::wait_for(std::chrono::milliseconds patience) {
  const auto ended = running_->wait_for(patience, replies_[0]);
  has_ended_ = ended.has_value();
  pollfd replied{replies_[0], POLLIN, 0};
  if (fork_reply reply; poll(&replied, 1, 0) > 0 && read(replies_[0], &reply, sizeof reply) > 0) {
    has_ended_ |= reply.takes_more == 0;
    return reply.ended;
  }
  if (ended && fs::is_empty(errors_of_copy_)) write_file(errors_of_copy_, read_end_of(path_to(errors_), 1 << 16));
  return ended;
}

fork_service::fork_service(const std::string& address) {
  const auto paths = split(address, ' ');
  requests_ = open(paths.at(0).c_str(), O_RDONLY | O_CLOEXEC);
  replies_ = open(paths.at(1).c_str(), O_WRONLY | O_CLOEXEC);
  if (requests_ < 0 || replies_ < 0) throw input_error("pytest must run as the same user as cugate, and beside it");
}

variable_changes fork_service::next_command() const {
  std::string request(1 << 16, '\0');
  ssize_t size = 0;
  while ((size = read(requests_, request.data(), request.size())) < 0 && errno == EINTR) {
  }
  if (size <= 0) std::_Exit(0);
  const auto words = split(request, '\0');
  take_over(STDOUT_FILENO, words.at(0));
  take_over(STDERR_FILENO, words.at(1));
  variable_changes variables;
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    const auto equals = word->find('=');
    variables[word->substr(0, equals)] =
        equals == std::string::npos ? std::nullopt : std::optional(word->substr(equals + 1));
  }
  return variables;
}

bool fork_service::fork_copy() {
  guardian running({nullptr, environ, "", "", "", true, {}});
  if (running.is_in_the_copy()) return true;
  std::optional<program_end> ended;
  while (!ended) ended = running.wait_for(std::chrono::hours(1));
  ended_ = *ended;
  return false;
}

void fork_service::reply(bool takes_more) const {
  const fork_reply message{ended_, takes_more ? 1 : 0};
  write_whole(replies_, &message, sizeof message);
}

}  // namespace cugate::core
