#include <iostream>

#include "front/roles/role.hpp"

namespace cugate::core {
namespace {

class profiled final : public role {
 public:
  explicit profiled(session& tests) : tests_(tests) {}

  std::optional<int> begin() override {
    const auto why = tests_.why_no_gpu();
    if (why) {
      std::cout << "cugate: nothing is profiled: " << *why << '\n';
      return 0;
    }
    tests_.take_gpu();
    return std::nullopt;
  }

  void begin_test(const std::string& name) override { tests_.start(name); }

  std::vector<detail::test_message> end_test(const detail::test_ending& ending) override {
    const auto ended = tests_.finish(ending);
    if (!ended.error || ending.failure) return {};
    return {{true, tests_.path_of(ended.source.file), static_cast<int>(ended.source.line), ended.error->why}};
  }

  int end(int status, const std::optional<std::string>& /*error*/) override { return status; }

 private:
  session& tests_;
};

}  // namespace

std::unique_ptr<role> profile_role(session& tests) { return std::make_unique<profiled>(tests); }

}  // namespace cugate::core
