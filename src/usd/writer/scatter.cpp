#include "usd/writer/scatter.h"

#include <pxr/base/gf/matrix3d.h>
#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/gf/quatd.h>
#include <pxr/base/gf/quatf.h>

namespace motu::usd_out {

using namespace pxr;

namespace {

/// The rotation that gives `linear` when it follows `scale`.
GfQuatf orientation_of(const Matrix3<double>& linear, const Vec3d& scale) {
  const Matrix3<double> axes{linear.x / scale.x, linear.y / scale.y, linear.z / scale.z};
  // The demo rounds its matrices to five decimals, which shears the smallest grain of sand by under 0.01.
  constexpr double most_error = 0.03;
  require(length(cross(axes.x, axes.y) - axes.z) < most_error && std::abs(dot(axes.x, axes.y)) < most_error,
          "instances that shear, mirror or change their size");
  return GfQuatf(to_usd(Transform{axes}).ExtractRotationQuat().GetNormalized());
}

}  // namespace

Prim Archived::show_in(const Prim& parent, const std::string& prim_name) const {
  return parent.define("Xform", prim_name).make_instanceable().reference(file).select(variant_set, name);
}

void Scatter::add(ObjectId id, const Archived& object, TransformKeys keys) {
  const auto& [linear, position] = keys.front();
  require(keys.size() <= 2 && keys.back().translation == position, "instances that do more than sway");
  const Vec3d scale{length(linear.x), length(linear.y), length(linear.z)};
  orientations_.push_back(orientation_of(linear, scale));
  if (keys.size() == 2) blown_orientations_.push_back(orientation_of(keys.back().linear, scale));
  positions_.push_back(to_usd(position.as<float>()));
  scales_.push_back(to_usd(scale.as<float>()));
  const auto [known, is_new] = indices_.try_emplace(id, prototypes_.size());
  if (is_new) prototypes_.push_back(object);
  choices_.push_back(known->second);
}

void Scatter::define_in(const Prim& root) const {
  const Prim instancer = root.define("PointInstancer", "instancer"), scope = instancer.define("Scope", "prototypes");
  SdfPathVector paths;
  for (const Archived& object : prototypes_) paths.push_back(object.show_in(scope, object.name).path());
  instancer.relate("prototypes", paths);
  instancer.set("protoIndices", SdfValueTypeNames->IntArray, choices_);
  instancer.set("positions", SdfValueTypeNames->Point3fArray, positions_);
  instancer.set("scales", SdfValueTypeNames->Float3Array, scales_);
  instancer.set_in_wind("orientationsf", SdfValueTypeNames->QuatfArray, orientations_, blown_orientations_);
}

}  // namespace motu::usd_out
