// The other end of drive/sources/worker.cpp.
#include <cstdio>
#include <cstdlib>

#include "front/roles/role.hpp"
#include "support/errors.hpp"

namespace cugate::core {
namespace {

class worker final : public role {
 public:
  worker(session& tests, const worker_channel& channel) : tests_(tests), channel_(channel) {}

  std::optional<int> begin() override {
    try {
      const auto why = tests_.why_no_gpu();
      if (!why) {
        channel_.wait_for_gpu();
        channel_.have_gpu(tests_.take_gpu());
        return std::nullopt;
      }
      for (const auto& blank : tests_.take_waiting()) channel_.end_case(skipped_case(blank.test, *why, true));
    } catch (const input_error& failure) {
      for (const auto& blank : tests_.take_waiting()) channel_.end_case(failed_case(blank.test, {failure.what()}));
    }
    return end(0, std::nullopt);
  }

  void begin_suite(const std::string& name) override { channel_.start_suite(name); }

  void begin_test(const std::string& name) override {
    channel_.start_case(name);
    tests_.start(name);
  }

  std::vector<detail::test_message> end_test(const detail::test_ending& ending) override {
    channel_.end_case(tests_.finish(ending));
    if (tests_.is_spoiled_for_others()) {
      channel_.give_up();
      std::fflush(nullptr);
      std::_Exit(1);
    }
    return {};
  }

  void end_suite(const std::string& /*name*/, const std::optional<std::string>& error) override {
    channel_.end_suite(error);
  }

  int end(int status, const std::optional<std::string>& error) override {
    channel_.end(error);
    return status;
  }

 private:
  session& tests_;
  const worker_channel& channel_;
};

}  // namespace

std::unique_ptr<role> worker_role(session& tests, const worker_channel& channel) {
  return std::make_unique<worker>(tests, channel);
}

}  // namespace cugate::core
