#include <gtest/gtest.h>
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/xform.h>

#include "usd/geometry/instancer.h"

namespace motu::usd {
namespace {

TEST(InstancerArrays, AgreeWithUsdsOwnTransforms) {
  const InstancerArrays arrays{.positions = {{1, 2, 3}},
                               .scales = {{2, 3, -4}},
                               .orientations = {GfQuatf(1, 2, 3, 4).GetNormalized()},
                               .velocities = {{5, 0, 1}},
                               .accelerations = {{0, -9, 0}},
                               .angular_velocities = {{100, 20, -50}}};
  const UsdStageRefPtr stage = UsdStage::CreateInMemory();
  const auto instancer = UsdGeomPointInstancer::Define(stage, SdfPath("/Dust"));
  instancer.CreatePrototypesRel().AddTarget(UsdGeomXform::Define(stage, SdfPath("/Dust/Mote")).GetPath());
  instancer.CreateProtoIndicesAttr().Set(VtIntArray{0}, 0);
  instancer.CreatePositionsAttr().Set(arrays.positions, 0);
  instancer.CreateScalesAttr().Set(arrays.scales, 0);
  instancer.CreateOrientationsfAttr().Set(arrays.orientations, 0);
  instancer.CreateVelocitiesAttr().Set(arrays.velocities, 0);
  instancer.CreateAccelerationsAttr().Set(arrays.accelerations, 0);
  instancer.CreateAngularVelocitiesAttr().Set(arrays.angular_velocities, 0);

  for (const double frame : {0., 6.}) {
    VtMatrix4dArray matrices;
    ASSERT_TRUE(instancer.ComputeInstanceTransformsAtTime(&matrices, frame, 0));
    const Transform own = arrays.at(0, frame / stage->GetTimeCodesPerSecond());
    for (const Vec3d point : {Vec3d{0, 0, 0}, Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}})
      EXPECT_LT(length(own.point(point) - from_usd(matrices.cfront()).point(point)), 1e-5) << frame;
  }
}

}  // namespace
}  // namespace motu::usd
