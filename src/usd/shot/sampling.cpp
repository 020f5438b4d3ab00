#include "usd/shot/sampling.h"

#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usdGeom/xformable.h>

#include <algorithm>

#include "usd/shot/arcs.h"
#include "usd/shot/samples.h"

namespace motu::usd {
namespace {

Transform local_transform(const UsdGeomXformable::XformQuery& query, UsdTimeCode time) {
  GfMatrix4d matrix(1);
  query.GetLocalTransformation(&matrix, time);
  return from_usd(matrix);
}

/// Whether the same points are joined in the same way at all these times.
bool keeps_topology(const UsdGeomPointBased& shape, std::span<const double> times, std::size_t count) {
  const UsdPrim prim = shape.GetPrim();
  const auto has_all_points = [&](double time) {
    VtVec3fArray points;
    return shape.GetPointsAttr().Get(&points, time) && points.size() == count;
  };
  const auto stays = [&](const TfToken& name) { return holds_still(prim.GetAttribute(name), times); };
  return times.size() < 2 || (stays(UsdGeomTokens->faceVertexCounts) && stays(UsdGeomTokens->faceVertexIndices) &&
                              stays(UsdGeomTokens->curveVertexCounts) && stays(UsdGeomTokens->ids) &&
                              std::ranges::all_of(times, has_all_points));
}

PointKeys blended_points(const UsdAttribute& points, const PrimMoment& moment, std::span<const double> offsets) {
  PointKeys keys{.keys = static_cast<int>(offsets.size())};
  VtVec3fArray key;
  for (const double offset : offsets) keys.key_times.push_back(moment.frame + offset);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    points.Get(&key, keys.key_times[i]);
    if (i == 0) keys.positions.resize(key.size() * offsets.size());
    const std::size_t count = keys.positions.size() / offsets.size();
    std::copy_n(key.cdata(), std::min(count, key.size()), keys.positions.data() + i * count);
  }
  keys.time = moment.frame + std::min(std::max(0.0, moment.shutter.open), moment.shutter.close);
  if (keys.keys == 1) keys.key_times.clear();
  return keys;
}

}  // namespace

double default_frame(const UsdStage& stage) { return stage.GetStartTimeCode(); }

bool transform_varies(const UsdPrim& prim) {
  const UsdGeomXformable xformable(prim);
  if (!xformable) return false;
  bool resets = false;
  return std::ranges::any_of(xformable.GetOrderedXformOps(&resets),
                             [](const UsdGeomXformOp& op) { return ever_changes(op.GetAttr()); });
}

struct Placing::Link {
  Placing parent;
  UsdGeomXformable::XformQuery query;
};

Placing Placing::of(const UsdPrim& prim, const Transform& world_from_stage) {
  return prim.IsPseudoRoot() ? Placing(world_from_stage) : of(prim.GetParent(), world_from_stage).then(prim);
}

Placing Placing::then(const Transform& inner) const {
  Placing next = *this;
  next.fixed_ = fixed_ * inner;
  return next;
}

Placing Placing::then(const UsdPrim& child) const {
  if (!child.IsA<UsdGeomXformable>()) return *this;
  const UsdGeomXformable::XformQuery query{UsdGeomXformable(child)};
  Placing next = query.GetResetXformStack() ? Placing(start_) : *this;
  if (!query.TransformMightBeTimeVarying() || !transform_varies(child))
    return next.then(local_transform(query, UsdTimeCode::EarliestTime()));
  next.animated_ = std::make_shared<const Link>(next, query);
  next.fixed_ = {};
  return next;
}

Transform Placing::at(double time_code) const {
  if (!animated_) return fixed_;
  return animated_->parent.at(time_code) * local_transform(animated_->query, time_code) * fixed_;
}

std::vector<double> Placing::times_within(const Moment& moment) const {
  std::vector<double> all, times;
  const GfInterval interval(moment.frame + moment.shutter.open, moment.frame + moment.shutter.close);
  for (const Link* link = animated_.get(); link; link = link->parent.animated_.get()) {
    link->query.GetTimeSamplesInInterval(interval, &times);
    all.insert(all.end(), times.begin(), times.end());
  }
  return all;
}

std::vector<Transform> Placing::keys(const Moment& moment, const UsdPrim& prim) const {
  if (!animated_) return {fixed_};
  const PrimMoment own(moment, prim);
  std::vector<Transform> keys;
  follow_arcs(
      own.shutter, own.offsets_for(times_within(own)).size(), [&](double offset) { return at(own.frame + offset); },
      keys);
  return keys;
}

PointKeys sample_points(const UsdGeomPointBased& shape, const Moment& moment, Diagnostics& diagnostics) {
  const UsdAttribute points = shape.GetPointsAttr();
  const UsdTimeCode held = held_time(points, moment.frame);
  Flight flight;
  points.Get(&flight.positions, held);
  const std::size_t count = flight.positions.size();
  flight.velocities = read_rates(shape.GetVelocitiesAttr(), held, count, moment.frame, diagnostics);
  if (shape.GetVelocitiesAttr().HasAuthoredValue())
    flight.accelerations = read_rates(shape.GetAccelerationsAttr(), held, count, moment.frame, diagnostics);
  const bool flies = !flight.velocities.empty() || !flight.accelerations.empty();
  // Primvars may be animated on points that are not.
  if (!flies && !points.ValueMightBeTimeVarying()) return {flight.positions, 1, moment.frame};

  const PrimMoment own(moment, shape.GetPrim());
  if (flies) {
    std::vector<double> seconds = key_offsets(own.shutter, flight.accelerations.empty() ? 2 : own.nonlinear_keys());
    for (double& time : seconds) time = own.seconds_of_flight(held, time);
    return {flight.keys(seconds), static_cast<int>(seconds.size()),
            points.ValueMightBeTimeVarying() ? held : UsdTimeCode(moment.frame)};
  }
  for (const PrimMoment& seen : {own, own.frozen()}) {
    const std::vector<double> times = times_around(points, seen);
    if (keeps_topology(shape, times, count)) {
      const bool is_still = holds_still(points, times);
      return blended_points(points, seen, is_still ? key_offsets(seen.shutter, 1) : seen.offsets_for(times));
    }
    if (seen.shutter.blurs()) note_changing_topology(shape.GetPrim(), diagnostics);
  }
  return {flight.positions, 1, held};
}

}  // namespace motu::usd
