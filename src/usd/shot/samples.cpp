#include "usd/shot/samples.h"

#include <pxr/base/gf/interval.h>
#include <pxr/usd/usdGeom/motionAPI.h>

#include <algorithm>

namespace motu::usd {

PrimMoment::PrimMoment(const Moment& moment, const UsdPrim& prim)
    : Moment(moment), prim_(prim), velocity_scale_(UsdGeomMotionAPI(prim).ComputeVelocityScale(frame)) {
  const double scale = UsdGeomMotionAPI(prim).ComputeMotionBlurScale(frame);
  if (std::isfinite(scale) && scale >= 0) shutter = {shutter.open * scale, shutter.close * scale};
}

int PrimMoment::nonlinear_keys() const {
  constexpr int most = 64;
  return std::clamp(UsdGeomMotionAPI(prim_).ComputeNonlinearSampleCount(frame), 2, most);
}

double PrimMoment::seconds_of_flight(UsdTimeCode start, double offset) const {
  return velocity_scale_ * ((start.IsDefault() ? 0 : frame - start.GetValue()) + offset) / time_codes_per_second;
}

PrimMoment PrimMoment::frozen() const {
  PrimMoment closed = *this;
  closed.shutter = {};
  return closed;
}

std::vector<double> PrimMoment::offsets_for(std::vector<double> times) const {
  for (double& time : times) time -= frame;
  return key_offsets(shutter, times);
}

UsdTimeCode held_time(const UsdAttribute& attribute, double frame) {
  double lower = 0, upper = 0;
  bool has_samples = false;
  attribute.GetBracketingTimeSamples(frame, &lower, &upper, &has_samples);
  return has_samples ? UsdTimeCode(lower) : UsdTimeCode::Default();
}

std::vector<double> times_around(const UsdAttribute& attribute, const Moment& moment) {
  double first = 0, last = 0, other = 0;
  bool has_samples = false;
  std::vector<double> times;
  if (!attribute) return times;
  attribute.GetBracketingTimeSamples(moment.frame + moment.shutter.open, &first, &other, &has_samples);
  if (!has_samples) return times;
  attribute.GetBracketingTimeSamples(moment.frame + moment.shutter.close, &other, &last, &has_samples);
  attribute.GetTimeSamplesInInterval(GfInterval(first, last), &times);
  return times;
}

bool holds_still(const UsdAttribute& attribute, std::span<const double> times) {
  if (times.empty() || !attribute || !attribute.ValueMightBeTimeVarying()) return true;
  VtValue first;
  attribute.Get(&first, times[0]);
  return std::ranges::all_of(times.subspan(1), [&](double time) {
    VtValue value;
    attribute.Get(&value, time);
    return value == first;
  });
}

bool ever_changes(const UsdAttribute& attribute) {
  if (!attribute || !attribute.ValueMightBeTimeVarying()) return false;
  std::vector<double> times;
  attribute.GetTimeSamples(&times);
  return times.empty() /* A spline. */ || !holds_still(attribute, times);
}

VtVec3fArray read_rates(const UsdAttribute& rates, UsdTimeCode time, std::size_t count, double frame,
                        Diagnostics& diagnostics) {
  if (!rates.HasAuthoredValue()) return {};
  const UsdTimeCode own_time = held_time(rates, frame);
  VtVec3fArray values;
  rates.Get(&values, own_time);
  if (std::ranges::all_of(std::as_const(values), [](const GfVec3f& rate) { return rate == GfVec3f(0); })) return {};
  if (own_time == time && values.size() == count) return values;
  const std::string& name = rates.GetName().GetString();
  diagnostics.report(Finding::fallback, {rates.GetPrimPath().GetString()},
                     own_time == time
                         ? fmt::format("there are {} {}; expected {}, so they are ignored", values.size(), name, count)
                         : fmt::format("the {} are sampled at other times than what they move, and are ignored", name));
  return {};
}

void note_changing_topology(const UsdPrim& prim, Diagnostics& diagnostics) {
  diagnostics.report(Finding::fallback, {prim.GetPath().GetString()},
                     "points come and go while the shutter is open, and have no velocities, so they are not blurred");
}

}  // namespace motu::usd
