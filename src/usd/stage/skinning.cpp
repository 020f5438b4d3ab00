#include "usd/stage/skinning.h"

#include <pxr/usd/usdGeom/xformCache.h>
#include <pxr/usd/usdSkel/animMapper.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>

#include "motu/motion.h"
#include "usd/geometry/triangulation.h"

namespace motu::usd {
namespace {

class Skin {
 public:
  Skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment)
      : prim_(prim), skinning_(skeletons.GetSkinningQuery(prim)) {
    if (!skinning_) return;
    if (const UsdSkelSkeleton skeleton = UsdSkelBindingAPI(prim).GetInheritedSkeleton())
      skeleton_ = skeletons.GetSkelQuery(skeleton);
    constexpr int keys_over_shutter = 3;
    for (const double offset : key_offsets(moment.shutter, moment.shutter.blurs() ? keys_over_shutter : 1))
      times_.push_back(moment.frame + offset);
  }

  bool is_bound() const { return skeleton_.IsValid() && (has_joints() || skinning_.HasBlendShapes()); }
  bool has_joints() const { return skinning_.HasJointInfluences(); }
  const std::vector<double>& times() const { return times_; }

  /// Replaces the keys of `points`. Their first stands for the pose at rest.
  void pose(VtVec3fArray& points, int& keys) const {
    const VtVec3fArray rest(points.cbegin(), points.cbegin() + points_per_key(points, keys));
    points.clear();
    for (const double time : times_) {
      const VtVec3fArray posed = jointed(blended(rest, time), time);
      for (const GfVec3f& point : posed) points.push_back(point);
    }
    keys = static_cast<int>(times_.size());
  }

  /// The linear part of what the joints do to each point. It is affine for each, so three more poses give it exactly.
  std::vector<Matrix3<float>> frames(const VtVec3fArray& rest, double time) const {
    float step = 1e-6f;
    for (const GfVec3f& point : rest) step = std::max(step, point.GetLength());
    const VtVec3fArray posed = jointed(rest, time);
    std::vector<Matrix3<float>> frames(rest.size());
    int axis = 0;
    for (const auto column : {&Matrix3<float>::x, &Matrix3<float>::y, &Matrix3<float>::z}) {
      VtVec3fArray moved = rest;
      for (GfVec3f& point : moved) point[axis] += step;
      const VtVec3fArray images = jointed(moved, time);
      for (std::size_t i = 0; i < rest.size(); ++i) frames[i].*column = from_usd(images[i] - posed[i]) / step;
      ++axis;
    }
    return frames;
  }

  /// The gprim's own space from its shape.
  Transform rigid_pose(double time) const {
    GfMatrix4d matrix;
    if (!skinning_.ComputeSkinnedTransform(joints(time), &matrix, time)) throw misfit();
    return from_usd(matrix * gprim_from_skeleton(time));
  }

 private:
  BadArrays misfit() const {
    return BadArrays("it cannot be posed by the skeleton {}; expected joints, weights and blend shapes that fit it",
                     skeleton_.GetPrim().GetPath().GetAsString());
  }

  VtMatrix4dArray joints(double time) const {
    VtMatrix4dArray matrices;
    if (!skeleton_.ComputeSkinningTransforms(&matrices, time)) throw misfit();
    return matrices;
  }

  GfMatrix4d gprim_from_skeleton(double time) const {
    UsdGeomXformCache transforms(time);
    return transforms.GetLocalToWorldTransform(skeleton_.GetPrim()) *
           transforms.GetLocalToWorldTransform(prim_).GetInverse();
  }

  VtVec3fArray blended(VtVec3fArray points, double time) const {
    const UsdSkelAnimQuery& animation = skeleton_.GetAnimQuery();
    VtFloatArray given, weights;
    if (!skinning_.HasBlendShapes() || !animation || !animation.ComputeBlendShapeWeights(&given, time)) return points;
    VtTokenArray order;
    skinning_.GetBlendShapeOrder(&order);
    const UsdSkelBlendShapeQuery shapes{UsdSkelBindingAPI(prim_)};
    VtFloatArray part_weights;
    VtUIntArray shape_of_part, parts;
    const float none = 0;
    if (!UsdSkelAnimMapper(animation.GetBlendShapeOrder(), order).Remap(given, &weights, 1, &none) ||
        !shapes.ComputeSubShapeWeights(weights, &part_weights, &shape_of_part, &parts) ||
        !shapes.ComputeDeformedPoints(part_weights, shape_of_part, parts, shapes.ComputeBlendShapePointIndices(),
                                      shapes.ComputeSubShapePointOffsets(), points)) {
      throw misfit();
    }
    return points;
  }

  VtVec3fArray jointed(VtVec3fArray points, double time) const {
    if (!has_joints()) return points;
    if (!skinning_.ComputeSkinnedPoints(joints(time), &points, time)) throw misfit();
    const GfMatrix4d matrix = gprim_from_skeleton(time);
    for (GfVec3f& point : points) point = GfVec3f(matrix.TransformAffine(GfVec3d(point)));
    return points;
  }

  UsdPrim prim_;
  UsdSkelSkinningQuery skinning_;
  UsdSkelSkeletonQuery skeleton_;
  std::vector<double> times_;
};

/// They come out face-varying. Normals that do not fit are left for the translation to report.
void turn_normals(const Skin& skin, MeshData& mesh) {
  const Polygons polygons(mesh);
  Diagnostics ignored;
  const ValuesOf<Vec3f> normals(mesh.normals, {}, polygons.counts(), {ignored, {}});
  if (normals.empty()) return;
  std::vector<VtValue> keys;
  for (const double time : skin.times()) {
    const auto frames =
        skin.frames(VtVec3fArray(mesh.points.cbegin(), mesh.points.cbegin() + polygons.point_count), time);
    VtVec3fArray turned;
    for (std::size_t face = 0; face < polygons.sizes.size(); ++face) {
      for (std::uint32_t i = 0; i < polygons.sizes[face]; ++i) {
        const std::size_t corner = turned.size(), point = polygons.indices[corner];
        const Vec3f normal = frames[point].inverse().transposed() * normals[normals.element(face, corner, point)];
        turned.emplace_back(normal.x, normal.y, normal.z);
      }
    }
    keys.push_back(VtValue::Take(turned));
  }
  mesh.normals = {keys[0], {}, Interpolation::face_varying};
  mesh.later_normals.assign(keys.begin() + 1, keys.end());
}

}  // namespace

void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, MeshData& mesh) {
  const Skin skin(prim, skeletons, moment);
  if (!skin.is_bound()) return;
  mesh.later_normals.clear();
  if (skin.has_joints()) turn_normals(skin, mesh);
  skin.pose(mesh.points, mesh.keys);
}

void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, CurveData& curves) {
  if (const Skin skin(prim, skeletons, moment); skin.is_bound()) skin.pose(curves.points, curves.keys);
}

void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, PointData& points) {
  if (const Skin skin(prim, skeletons, moment); skin.is_bound()) skin.pose(points.points, points.keys);
}

void skin(const UsdPrim& prim, const UsdSkelCache& skeletons, const Moment& moment, std::vector<Transform>& keys) {
  const Skin skin(prim, skeletons, moment);
  if (!skin.is_bound() || !skin.has_joints()) return;
  const std::vector<Transform> unposed = std::exchange(keys, {});
  const auto last = static_cast<double>(std::max<std::size_t>(skin.times().size() - 1, 1));
  for (const double time : skin.times())
    keys.push_back(TransformKeys(unposed).at(static_cast<double>(keys.size()) / last) * skin.rigid_pose(time));
}

}  // namespace motu::usd
