// The demo's USD form as USD itself sees it.
#include <gtest/gtest.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/variantSets.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdLux/lightAPI.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include "motu/usd_writer.h"
#include "support/scratch_folder.h"

namespace motu {
namespace {

using namespace pxr;

TEST(UsdDemoLayout, ComposesAsTheReleaseDoesWhereverItIsMoved) {
  const testing::ScratchFolder folder;
  write_demo_usd({.scale = 0.0001}, folder.path() / "written");
  std::filesystem::rename(folder.path() / "written", folder.path() / "moved");
  const UsdStageRefPtr stage = UsdStage::Open((folder.path() / "moved/usd/island.usda").string(), UsdStage::LoadNone);
  ASSERT_TRUE(stage);
  for (const UsdPrim& prim : stage->TraverseAll())
    EXPECT_FALSE(prim.IsA<UsdGeomBoundable>() && !prim.HasAPI<UsdLuxLightAPI>())
        << "outside a payload: " << prim.GetPath();
  stage->Load();
  EXPECT_TRUE(stage->GetCompositionErrors().empty());

  // An instancer in a variant of a native instance, which is another instancer's prototype.
  const UsdPrim bush =
      stage->GetPrimAtPath(SdfPath("/island/isDunes/geometry/xgScatter0/instancer/prototypes/isDunes_hibiscus_bush"));
  ASSERT_TRUE(bush);
  EXPECT_TRUE(bush.IsInstance());
  EXPECT_TRUE(bush.HasVariantSets());
  EXPECT_TRUE(
      stage->GetPrimAtPath(bush.GetPath().AppendPath(SdfPath("xgScatter0/instancer"))).IsA<UsdGeomPointInstancer>());

  int gprims = 0;
  for (const UsdPrim& prim : stage->Traverse(UsdTraverseInstanceProxies())) {
    if (!prim.IsA<UsdGeomGprim>()) continue;
    ++gprims;
    const UsdShadeMaterial material = UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial();
    ASSERT_TRUE(material) << prim.GetPath();
    EXPECT_TRUE(material.ComputeSurfaceSource(TfToken("ri")) && material.ComputeSurfaceSource(TfToken("glslfx")) &&
                material.ComputeDisplacementSource(TfToken("ri")));
    SdfAssetPath map;
    material.GetInput(TfToken("surfaceMap")).Get(&map);
    EXPECT_EQ(map.GetResolvedPath().empty(), map.GetAssetPath().empty()) << map;
  }
  EXPECT_GT(gprims, 100);

  const auto lights = [&](const char* light, const char* prim) {
    const UsdLuxLightAPI api(stage->GetPrimAtPath(SdfPath("/island/lights").AppendChild(TfToken(light))));
    return api.GetLightLinkCollectionAPI().ComputeMembershipQuery().IsPathIncluded(SdfPath(prim));
  };
  EXPECT_TRUE(lights("palm_rim", "/island/isPalms/linked3"));
  EXPECT_FALSE(lights("palm_rim", "/island/isPalms/geometry"));
  EXPECT_TRUE(lights("sky_dome_env_llc", "/island/isBeach"));
  EXPECT_FALSE(lights("sky_dome_cam_llc", "/island/isBeach"));
}

}  // namespace
}  // namespace motu
