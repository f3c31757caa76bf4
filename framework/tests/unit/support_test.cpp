#include <gtest/gtest.h>

#include <random>
#include <set>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cugate::core {
namespace {

std::set<std::string> awkward_texts() {
  constexpr std::string_view alphabet = "a./\\ '\"$`%*\n-+_;\xff";
  std::mt19937 random(1);
  std::set<std::string> texts = {"", ".", "..", std::string(300, 'x'), std::string(301, 'x')};
  while (texts.size() < 300) {
    std::string text;
    for (auto length = random() % 6; length > 0; --length) text += alphabet[random() % alphabet.size()];
    texts.insert(text);
  }
  return texts;
}

TEST(Text, NumbersReadWell) {
  EXPECT_EQ(duration_text(158.04), "158.0 us");
  EXPECT_EQ(duration_text(1690.2), "1.690 ms");
  EXPECT_EQ(duration_text(0.0125), "12.50 ns");
  EXPECT_EQ(change_text(0.085), "+8.5%");
  EXPECT_EQ(percent_text(0.02), "2%");
  EXPECT_EQ(rate_text(3.05e12, "B"), "3.050 TB/s");
  EXPECT_EQ(rate_text(3.0 * (1 << 30), "B", true), "3.000 GiB/s");
}

TEST(Text, AnyTextMakesAFileOfItsOwn) {
  const scratch_folder scratch;
  const auto texts = awkward_texts();
  for (const auto& text : texts) write_file(scratch.path() / path_part(text), text);
  EXPECT_EQ(static_cast<std::size_t>(std::distance(fs::directory_iterator(scratch.path()), {})), texts.size());
}

TEST(Text, AnyTextIsOneWordToAShell) {
  std::string script = "printf '%s|'";
  std::string expected;
  for (const auto& text : awkward_texts()) {
    script += ' ' + shell_word(text);
    expected += text + '|';
  }
  EXPECT_EQ(run_process({{"sh", "-c", script}, {}}).out, expected);
}

TEST(Process, SaysHowItEnded) {
  EXPECT_EQ(run_process({{"sh", "-c", "exit $CODE"}, {{"CODE", "3"}}}).exit_status, 3);
  EXPECT_EQ(run_process({{"sh", "-c", "kill -9 $$"}, {}}).ending, "was killed by signal 9");
  EXPECT_EQ(run_process({{"sleep", "1000"}, {}, std::chrono::seconds(0)}).ending, "did not end within 0 s");
  EXPECT_TRUE(starts_with(run_process({{"/no/such/program"}, {}}).ending, "could not start"));
  command elsewhere{{"true"}, {}};
  elsewhere.folder = "/no/such/folder";
  EXPECT_TRUE(starts_with(run_process(elsewhere).ending, "could not start in /no/such/folder"));
}

TEST(FileLock, ExcludesUntilReleased) {
  const scratch_folder scratch;
  const auto take = [&] { return file_lock(scratch.path() / "lock", "it", std::chrono::seconds(0)); };
  {
    const auto held = take();
    EXPECT_THROW(take(), input_error);
  }
  EXPECT_NO_THROW(take());
}

}  // namespace
}  // namespace cugate::core
