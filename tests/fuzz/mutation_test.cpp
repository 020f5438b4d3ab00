// The fuzzers' targets, on a few hundred inputs each that are the same on every run.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "fuzz/files.h"
#include "fuzz/mutator.h"
#include "motu/error.h"

namespace motu::fuzz {
namespace {

void expect_mutants_read_or_refused(const Target& target, std::uint32_t count) {
  for (const std::string& seed : target.seeds) EXPECT_NO_THROW(target.read(seed)) << fmt::format("{:?}", seed);
  const Mutator mutator(target);
  std::uint32_t refused = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::string input = mutator.mutated(target.seeds[i % target.seeds.size()], i);
    try {
      target.read(input);
    } catch (const Error&) {
      ++refused;
    } catch (const std::exception& fault) {
      ADD_FAILURE() << fmt::format("{} on {:?}", fault.what(), input);
    }
  }
  // Or the changes are too slight to matter, or too gross to get far.
  EXPECT_GT(refused, count / 20);
  EXPECT_LT(refused, count - count / 20);
}

TEST(Mutants, OfEditFiles) { expect_mutants_read_or_refused(edits_target(), 600); }
TEST(Mutants, OfImages) { expect_mutants_read_or_refused(image_target(), 600); }
TEST(Mutants, OfIslands) { expect_mutants_read_or_refused(island_target(), 400); }
TEST(Mutants, OfPbrtScenes) { expect_mutants_read_or_refused(pbrt_target(), 400); }
TEST(Mutants, OfPlyFiles) { expect_mutants_read_or_refused(ply_target(), 2000); }
TEST(Mutants, OfPtexFiles) { expect_mutants_read_or_refused(ptex_target(), 600); }
TEST(Mutants, OfSmallFormats) { expect_mutants_read_or_refused(small_target(), 4000); }

TEST(Confinement, LeavesNoNameThatLeadsOutOfTheFolder) {
  EXPECT_EQ(confined(R"("/a" "\a" "../a" "a/../../b" "island//a" "a\u002f")"),
            R"("_a" "_a" ".__a" "a/.__.__b" "island/_a" "a_u002f")");
  EXPECT_EQ(confined("\"\tmp\" \"\root\" \"\bin\"\r\n"), "\" mp\" \" oot\" \" in\"\r\n");
  EXPECT_EQ(confined(gzipped("a"))[0], '_');
  const std::string ordinary = R"("maps/a.png" "C:\maps\b.png" f 1//2 3/4/5 0.5)";
  EXPECT_EQ(confined(ordinary), ordinary);
}

}  // namespace
}  // namespace motu::fuzz
