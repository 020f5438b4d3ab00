#include "usd/plan_fixture.h"

namespace motu::testing {
namespace {

using ::testing::HasSubstr;

class UsdStructure : public UsdPlanTest {
 protected:
  /// Of /Asset.
  static std::string instance(const std::string& name, double x, const std::string& more = {}) {
    return prim(fmt::format("def Xform \"{}\" (instanceable = true\nreferences = </Asset>)", name), moved(x) + more);
  }
  /// Two squares, at x = 0 and x = 2.
  static std::string asset(const std::string& more = {}) {
    return prim("class Xform \"Asset\"", mesh("Trunk") + mesh("Leaves", moved(2)) + more);
  }
  static std::string colored(const char* color) {
    return fmt::format("\ncolor3f[] primvars:displayColor = [({})]\n", color);
  }
};

TEST_F(UsdStructure, VisibilityPurposeAndActivation) {
  open(prim("def Xform \"Hidden\"",
            "token visibility = \"invisible\"\n" + mesh("M", "token visibility = \"inherited\"")) +
       prim("def Xform \"Proxy\"", "uniform token purpose = \"proxy\"\n" + mesh("M", moved(2)) +
                                       mesh("Own", moved(4) + "uniform token purpose = \"render\"")) +
       mesh("Guide", moved(6) + "uniform token purpose = \"guide\"") +
       prim("def Mesh \"Off\" (active = false)", square + moved(8)) +
       prim("over Mesh \"Undefined\"", square + moved(10)) + mesh("Parent", moved(12) + mesh("Child", moved(2))));
  EXPECT_EQ(hues({0, 2, 4, 6, 8, 10, 12, 14}), "--w---ww");
  EXPECT_EQ(name_at(14, 0), "/Parent/Child");
}

TEST_F(UsdStructure, BindingsByStrengthCollectionAndPurpose) {
  const std::string strong = "rel material:binding = </Red> (bindMaterialAs = \"strongerThanDescendants\")\n";
  open(paints() + prim("def \"Weak\"", bound("/Red") + mesh("A") + mesh("B", moved(2) + bound("/Green"))) +
       prim("def \"Strong\"", strong + mesh("A", moved(4) + bound("/Green")) +
                                  mesh("B", moved(6) + "rel material:binding:full = </Blue>") +
                                  mesh("C", moved(8) + "rel material:binding:preview = </Blue>")) +
       prim("def \"Set\" (apiSchemas = [\"CollectionAPI:some\"])", bound("/Red") + R"(
          rel collection:some:includes = [</Set/A>, </Set/B>]
          rel material:binding:collection:some = [</Set.collection:some>, </Blue>]
          )" + mesh("A", moved(10)) + mesh("B", moved(12) + bound("/Green")) +
                                                                       mesh("C", moved(14))) +
       mesh("Lost", moved(16) + bound("/Nowhere") + colored("0, 1, 0")));
  EXPECT_EQ(hues({0, 2, 4, 6, 8, 10, 12, 14, 16}), "rgrbrbgrg");
  EXPECT_THAT(findings(loaded, Finding::fallback), HasSubstr("/Lost: /Nowhere is bound"));
}

TEST_F(UsdStructure, InstancesShareAnObjectUnlessTheyLookDifferent) {
  open(paints() + asset() + instance("A", 0, bound("/Red")) +
       instance("B", 4, bound("/Red") + "int primvars:unread = 7") + instance("C", 8, bound("/Green")) +
       instance("D", 12, colored("0, 0, 1")) + prim("def \"Group\"", colored("0, 0, 1") + instance("E", 16)) +
       instance("F", 20, colored("1, 0, 0")));
  EXPECT_EQ(hues({0, 4, 8, 12, 16, 20}), "rrgbbr");
  EXPECT_EQ(summary().unique.shapes, 2 * 4);
  EXPECT_EQ(summary().instanced.instances, 6);
}

TEST_F(UsdStructure, AnAssetsOwnMaterialDoesNotPartItsInstances) {
  open(asset(bound("/Asset/Paint") + "def Material \"Paint\" (references = </Green>) {}") + paints() +
       instance("A", 0) + instance("B", 4));
  EXPECT_EQ(hues({0, 4}), "gg");
  EXPECT_EQ(summary().unique.shapes, 2);
}

TEST_F(UsdStructure, CollectionsReachIntoInstances) {
  open(paints() + asset() + prim("def \"Set\" (apiSchemas = [\"CollectionAPI:autumn\"])", bound("/Green") + R"(
      rel collection:autumn:includes = [</Set/A/Leaves>, </Set/C/Leaves>]
      rel material:binding:collection:autumn = [</Set.collection:autumn>, </Red>]
      )" + instance("A", 0) + instance("B", 4) + instance("C", 8)));
  EXPECT_EQ(hues({0, 2, 4, 6, 8, 10}), "grgggr");
  EXPECT_EQ(summary().unique.shapes, 4);
}

TEST_F(UsdStructure, PointInstancersChooseHideAndPlaceTheirPrototypes) {
  open(paints() +
       prim("def PointInstancer \"P\" (inactiveIds = [12])",
            moved(0, 0, 1) + bound("/Red") + R"(
      rel prototypes = [</P/Parts/Low>, </P/Parts/High>, </Library/Outside>, </P/Parts/Empty>]
      int[] protoIndices = [0, 1, 0, 0, 2, 3]
      int64[] ids = [10, 11, 12, 13, 14, 15]
      int64[] invisibleIds = [13]
      point3f[] positions = [(0, 0, 0), (10, 0, 0), (20, 0, 0), (30, 0, 0), (40, 0, 0), (50, 0, 0)]
      float3[] scales = [(1, 1, 1), (2, 2, 2), (1, 1, 1), (1, 1, 1), (1, 1, 1), (1, 1, 1)]
      quath[] orientations = [(1, 0, 0, 0), (0.7071, 0, 0, 0.7071), (1, 0, 0, 0), (1, 0, 0, 0), (1, 0, 0, 0), (1, 0, 0, 0)]
      )" +
                prim("def Xform \"Parts\"", moved(0, 50) + mesh("Low") +
                                                mesh("High", moved(3, 0, 1) + bound("/Green")) + "def \"Empty\" {}")) +
       prim("over \"Library\"", bound("/Blue") + mesh("Outside")));
  EXPECT_EQ(hues({0, 10, 20, 30, 40, 50}), "r---b-");
  EXPECT_EQ(hues({10}, 6), "g");
  EXPECT_NEAR(height(10, 6), 3, 1e-4);
  EXPECT_EQ(summary().instanced.instances, 3);
  EXPECT_THAT(findings(loaded, Finding::note), HasSubstr("/P/Parts/Empty: the prototype Empty has nothing to draw"));
}

TEST_F(UsdStructure, InstancersAndInstancesNestInEachOther) {
  const auto pair_of = [](const std::string& prototype, double step) {
    return fmt::format(
        "rel prototypes = <{}>\nint[] protoIndices = [0, 0]\npoint3f[] positions = [(0, 0, 0), ({}, 0, 0)]\n",
        prototype, step);
  };
  open(asset() +
       prim("class \"Bush\"",
            prim("def PointInstancer \"Twigs\"", pair_of("/Bush/Twigs/Twig", 10) + instance("Twig", 1))) +
       prim("def PointInstancer \"Hedge\"", colored("0, 1, 0") + pair_of("/Hedge/Bush", 100) +
                                                "def \"Bush\" (instanceable = true\nreferences = </Bush>) {}") +
       prim("def Xform \"Lone\" (instanceable = true\nreferences = </Bush>)", moved(200) + colored("0, 1, 0")));
  EXPECT_EQ(hues({-0.5, 1, 3, 11, 101, 113, 211}), "-gggggg");
  EXPECT_EQ(summary().unique.shapes, 2);
  EXPECT_EQ(summary().instanced.instances, 3 + 3 * 2);
}

TEST_F(UsdStructure, EachPointMayHaveItsOwnColour) {
  open(prim("def PointInstancer \"P\"", R"(rel prototypes = [</P/Plain>, </P/Own>]
      int[] protoIndices = [0, 0, 0, 1]
      point3f[] positions = [(0, 0, 0), (2, 0, 0), (4, 0, 0), (6, 0, 0)]
      color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (1, 0, 0), (1, 0, 0)] (interpolation = "vertex")
      )" + mesh("Plain") + mesh("Own", colored("0, 0, 1"))));
  EXPECT_EQ(hues({0, 2, 4, 6}), "rgrb");
  EXPECT_EQ(summary().unique.shapes, 3);
}

TEST_F(UsdStructure, APrototypeThatIsMissingOrWithinItselfIsAFault) {
  for (const auto& [target, message] : {std::pair{"/Set", "within itself"}, {"/Nowhere", "/Nowhere does not exist"}}) {
    loaded =
        load(prim("def \"Set\"",
                  prim("def PointInstancer \"P\"",
                       fmt::format("rel prototypes = <{}>\nint[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]",
                                   target))));
    EXPECT_THAT(faults(loaded), ::testing::AllOf(HasSubstr("/Set/P: "), HasSubstr(message)));
  }
}

TEST_F(UsdStructure, PatternsTellInstancesApart) {
  const auto select = [&](const Selection& selection) {
    open(paints() + asset() +
             prim("def \"Set\"", instance("Oak", 0) + instance("Elm", 4) + mesh("Rock", moved(8) + bound("/Red"))),
         {.selection = selection});
    return hues({0, 2, 4, 6, 8});
  };
  EXPECT_EQ(select({.only = {"/Set/Elm"}}), "--ww-");
  EXPECT_EQ(select({.exclude = {"/Set/Oak"}}), "--wwr");
  EXPECT_EQ(select({.exclude = {"/Set/Elm/Leaves"}}), "www-r");
  EXPECT_EQ(select({.only = {"Lea*"}}), "-w-w-");
  EXPECT_EQ(summary().unique.shapes, 1);
  EXPECT_EQ(select({.only = {"Red", "Oak"}, .exclude = {"Trunk"}}), "-w--r");
  EXPECT_EQ(findings(loaded, Finding::fallback), "");
  EXPECT_EQ(select({.exclude = {"/Set/Ash"}}), "wwwwr");
  EXPECT_THAT(findings(loaded, Finding::fallback), HasSubstr("\"/Set/Ash\" matches no prim"));
}

TEST_F(UsdStructure, TheSceneDoesNotDependOnTheThreads) {
  std::string text = asset();
  for (int i = 0; i < 1500; ++i)
    text += i % 100 ? mesh(fmt::format("M{}", i), moved(2 * i))
                    : instance(fmt::format("I{}", i), 0,
                               fmt::format("color3f[] primvars:displayColor = [(0, 0, 0.{})]", i));
  const auto names = [&](int threads) {
    const ThreadLimit limit(threads);
    open(text);
    std::string all;
    for (std::uint32_t shape = 0; shape < summary().unique.shapes; ++shape) all += loaded.scene->shape_name(shape);
    return all;
  };
  EXPECT_EQ(names(1), names(4));
}

}  // namespace
}  // namespace motu::testing
