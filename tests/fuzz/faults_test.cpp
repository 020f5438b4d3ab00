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

}  // namespace
}  // namespace motu::fuzz
