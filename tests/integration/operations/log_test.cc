#include "server/base/log.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace waypost {
namespace {

// All that is written from the message on.
std::string Logged(const std::string& message) {
  testing::internal::CaptureStderr();
  Log(Level::kError, "store", message);
  const std::string text = testing::internal::GetCapturedStderr();
  EXPECT_THAT(text, testing::StartsWith(R"({"time":)"));
  return text.substr(text.find(R"("message":)") + 10);
}

TEST(LogTest, NoMessageForgesALineOrSteersATerminal) {
  EXPECT_EQ(Logged("\"}\n\x1b[2J\u009b\u202e\u202c東京"),
            R"("\"}\u000a\u001b[2J\u009b\u202e\u202c東京"})"
            "\n");
}

TEST(LogTest, AMessageThatIsNotUtf8IsStillJson) {
  EXPECT_EQ(Logged("ung\xfcltig"), R"("ung\ufffdltig"})"
                                   "\n");
}

}  // namespace
}  // namespace waypost
