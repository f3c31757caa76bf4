#include "support/guardian.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <system_error>

namespace cugate::core {
namespace {

// All of this namespace runs in a fork, and so makes only calls that are safe in a signal handler.

bool redirect(int stream, const char* path, int flags) {
  const int opened = open(path, flags, 0600);
  return opened == stream || (opened >= 0 && dup2(opened, stream) >= 0 && close(opened) == 0);
}

[[gnu::noinline]] pid_t start_program(const program_start& program, const sigset_t& mask, volatile int& error) {
  const pid_t child = vfork();  // it shares our memory until it has started, and so can report errno
  if (child == 0) {
    constexpr int afresh = O_WRONLY | O_CREAT | O_TRUNC;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    if (redirect(STDIN_FILENO, "/dev/null", O_RDONLY) && redirect(STDOUT_FILENO, program.output, afresh) &&
        redirect(STDERR_FILENO, program.errors, afresh) && (*program.folder == '\0' || chdir(program.folder) == 0) &&
        (!program.before_start || program.before_start()))
      execvp(program.words[0], program.words);
    error = errno;
    _exit(127);
  }
  if (child < 0) error = errno;
  return child;
}

pid_t start_copy(const sigset_t& mask, volatile int& error) {
  const pid_t child = fork();
  if (child < 0) error = errno;
  if (child != 0) return child;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  return 0;
}

// Returns whether any child is left.
bool reap(pid_t program, std::optional<int>& status_of_program) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended == program) status_of_program = status;
  }
  return ended == 0;
}

// We are a subreaper, so a descendant whose parent has gone is our child, whatever session it has moved to.
void signal_descendants(pid_t group, int number) {
  kill(-group, number);
  std::array<char, 4096> list{};
  const int file = open("/proc/thread-self/children", O_RDONLY);
  const auto size = read(file, list.data(), list.size());
  close(file);
  pid_t child = 0;
  for (ssize_t i = 0; i < size; ++i) {
    const char c = list[static_cast<std::size_t>(i)];
    if (c == ' ' && child > 0 && getpgid(child) != group) kill(child, number);
    child = c == ' ' ? 0 : child * 10 + (c - '0');
  }
}

void end_descendants(pid_t program, std::optional<int>& status) {
  constexpr timespec tick{0, 2'000'000};
  constexpr int ticks_of_grace = 500;
  constexpr int ticks_in_all = 5'000;  // a process that is stuck in a driver outlives even SIGKILL
  for (int ticks = 0; reap(program, status) && ticks < ticks_in_all; ++ticks) {
    if (ticks == 0 || ticks >= ticks_of_grace) signal_descendants(program, ticks == 0 ? SIGTERM : SIGKILL);
    nanosleep(&tick, nullptr);
  }
}

// Every signal is blocked on entry. `mask` is the one to give the program. It returns only in a copy.
void guard(const program_start& program, const sigset_t& mask, pid_t parent, int report) {
  setsid();
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(1);

  environ = program.environment;  // so that the program is looked up on its own PATH
  volatile int error = 0;
  const pid_t child = program.words != nullptr ? start_program(program, mask, error) : start_copy(mask, error);
  if (child == 0) return;
  // Or else a lock of our parent's would last as long as the program.
  dup2(report, STDIN_FILENO);
  syscall(SYS_close_range, 1, ~0U, 0);
  std::optional<int> status;
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  while (reap(child, status) && !status && sigwaitinfo(&awaited, nullptr) != SIGTERM) {
  }
  if (child > 0 && (!status || program.ends_leftovers)) end_descendants(child, status);
  const program_end ended{error, status.value_or(SIGKILL)};
  _exit(write(STDIN_FILENO, &ended, sizeof ended) < 0 ? 1 : 0);
}

}  // namespace

guardian::guardian(const program_start& program) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid();
  process_ = fork();
  if (process_ == 0) guard(program, before, parent, ends[1]);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  close(ends[1]);
  report_ = ends[0];
  if (process_ >= 0) return;
  close(report_);
  throw std::system_error(error, std::generic_category(), "fork");
}

guardian::~guardian() {
  close(report_);
  if (is_in_the_copy()) return;
  end_program();
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<program_end> guardian::wait_for(std::chrono::milliseconds patience, int or_readable) {
  std::array<pollfd, 2> watched = {{{report_, POLLIN, 0}, {or_readable, POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(patience.count())) <= 0 || watched[0].revents == 0)
    return std::nullopt;
  has_reported_ = true;
  program_end ended;
  // If the guardian itself was killed, so was the program.
  return read(report_, &ended, sizeof ended) > 0 ? ended : program_end{0, SIGKILL};
}

void guardian::end_program() const {
  if (!has_reported_) kill(process_, SIGTERM);
}

}  // namespace cugate::core
