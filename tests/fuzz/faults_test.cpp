// The smallest input for each kind of fault that a fuzzer has found.
#include <gmock/gmock.h>

#include "fuzz/target.h"
#include "motu/error.h"

namespace motu::fuzz {
namespace {

void expect_refused(const Target& target, const std::string& input, const std::string& message) {
  EXPECT_THAT([&] { target.read(input); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(message))) << input;
}

TEST(FuzzFaults, MaterialXNamesFilesThatUsdCannot) {
  expect_refused(small_target(), "<materialx>\n<xi:include/></materialx>", "look.mtlx:2: a file's name is \"\"");
  expect_refused(small_target(), "<materialx><xi:include href=\"\xff\"/></materialx>", "expected UTF-8");
}

TEST(FuzzFaults, AGifClaimsAVastCanvas) {
  using namespace std::string_literals;
  const std::string frame = "\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s;
  expect_refused(image_target(), "GIF89a\xff\xff\xff\xff" + frame, "the image is 65535x65535");
  expect_refused(image_target(), "GIF89a\xff\x3f\xff\x3f" + frame, "too short for 16383x16383");
}

}  // namespace
}  // namespace motu::fuzz
