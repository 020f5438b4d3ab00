#include "usd/shot/instancer_points.h"

#include <pxr/usd/usdGeom/pointInstancer.h>
#include <tbb/parallel_for.h>

#include "motu/motion.h"
#include "usd/shot/arcs.h"

namespace motu::usd {
namespace {

GfVec3f blend_of(const GfVec3f& a, const GfVec3f& b, double weight) { return GfLerp(weight, a, b); }
GfQuatf blend_of(const GfQuatf& a, const GfQuatf& b, double weight) { return GfSlerp(weight, a, b); }

/// Reads the arrays of some of an instancer's points. USD would blend those of all.
class PointReader {
 public:
  PointReader(const Authored& instancer, std::size_t count, const PointChoice& only)
      : instancer_(instancer), count_(count), only_(only) {}

  UsdAttribute attribute(const TfToken& name) const { return instancer_.prim().GetAttribute(name); }

  /// The attribute that has the orientations.
  const TfToken& orientations() const { return has_halves() ? tokens_.orientations : tokens_.orientationsf; }

  /// With `holds`, those of the last sample.
  InstancerArrays arrays(double time, bool holds) const {
    return {.positions = read<GfVec3f>(tokens_.positions, time, holds),
            .scales = read<GfVec3f>(tokens_.scales, time, holds),
            .orientations = has_halves() ? read<GfQuatf, GfQuath>(orientations(), time, holds)
                                         : read<GfQuatf>(orientations(), time, holds)};
  }

  /// The rates `name` that go with the last sample of `moved`.
  VtVec3fArray rates(const TfToken& name, const TfToken& moved, double frame, Diagnostics& diagnostics) const {
    if (!instancer_.has(name)) return {};
    const VtVec3fArray all =
        read_rates(attribute(name), held_time(attribute(moved), frame), count_, frame, diagnostics);
    return all.empty() || !only_ ? all : gather<GfVec3f>([&](std::size_t i) { return all[i]; });
  }

  /// The times of all the samples that are blended over the moment. None if those do not have the same points.
  std::optional<std::vector<double>> blended_times(const Moment& moment) const {
    std::vector<double> all;
    for (const TfToken& name : {tokens_.positions, tokens_.scales, orientations()}) {
      const std::vector<double> times = times_around(attribute(name), moment);
      if (times.size() < 2) continue;
      const auto has_all = [&](double time) { return instancer_.value(name, time).GetArraySize() == count_; };
      if (!std::ranges::all_of(times, has_all) || !holds_still(attribute(tokens_.ids), times)) return {};
      all.insert(all.end(), times.begin(), times.end());
    }
    return all;
  }

 private:
  bool has_halves() const {
    return !instancer_.has(tokens_.orientationsf) || !attribute(tokens_.orientationsf).HasAuthoredValue();
  }

  template <class T, class Value>
  VtArray<T> gather(const Value& value) const {
    VtArray<T> values(only_ ? only_->size() : count_);
    T* const to = values.data();
    tbb::parallel_for(std::size_t{0}, values.size(), [&](std::size_t i) { to[i] = value(only_ ? (*only_)[i] : i); });
    return values;
  }

  template <class T, class Stored = T>
  VtArray<T> read(const TfToken& name, double time, bool holds) const {
    if (!instancer_.has(name)) return {};
    double lower = time, upper = time;
    bool has_samples = false;
    attribute(name).GetBracketingTimeSamples(time, &lower, &upper, &has_samples);
    const auto first = instancer_.get<VtArray<Stored>>(name, has_samples ? lower : time);
    if (first.empty()) return {};
    if (first.size() != count_)
      throw BadArrays("there are {} {}; expected {}, one for each instance", first.size(), name.GetString(), count_);
    const auto second = has_samples && !holds && upper > lower ? instancer_.get<VtArray<Stored>>(name, upper) : first;
    if constexpr (std::same_as<T, Stored>) {
      // NOLINTNEXTLINE(performance-no-automatic-move): indexing a shared array that is not const would copy it.
      if (!only_ && second.IsIdentical(first)) return first;
    }
    return gather<T>([&](std::size_t i) {
      if (second.size() != count_ || first[i] == second[i]) return T(first[i]);
      return blend_of(T(first[i]), T(second[i]), (time - lower) / (upper - lower));
    });
  }

  const Authored& instancer_;
  std::size_t count_;
  const PointChoice& only_;
  const UsdGeomTokensType& tokens_ = *UsdGeomTokens;
};

bool keeps_angles(const Matrix3<double>& m) {
  const double size = dot(m.x, m.x);
  return std::max({std::abs(dot(m.y, m.y) - size), std::abs(dot(m.z, m.z) - size), std::abs(dot(m.x, m.y)),
                   std::abs(dot(m.y, m.z)), std::abs(dot(m.z, m.x))}) < 1e-4 * size;
}

/// Finds the points that differ between samples.
class ChangeSurvey {
 public:
  explicit ChangeSurvey(const Authored& instancer) : instancer_(instancer) {}

  /// With `is_rate`, any value but zero is a change.
  template <class T>
  void compare(const TfToken& name, bool is_rate = false) {
    if (!instancer_.has(name)) return;
    std::vector<double> times = times_of(name);
    if (times.empty() && !is_rate) return;
    const auto first = instancer_.get<VtArray<T>>(name, UsdTimeCode::EarliestTime());
    if constexpr (std::same_as<T, GfVec3f>) {
      if (is_rate && !first.empty()) mark(first.size(), first.size(), [&](std::size_t i) { return first[i] != T(0); });
    }
    for (std::size_t sample = 1; sample < times.size() && !has_all_; ++sample) {
      const auto other = instancer_.get<VtArray<T>>(name, times[sample]);
      mark(first.size(), other.size(), [&](std::size_t i) { return first[i] != other[i]; });
    }
  }

  void compare_visibility() {
    const UsdGeomPointInstancer schema(instancer_.prim());
    std::optional<std::vector<bool>> first;
    for (const double time : times_of(UsdGeomTokens->invisibleIds)) {
      if (has_all_) return;
      std::vector<bool> mask = schema.ComputeMaskAtTime(time);
      if (mask.empty()) mask.resize(instancer_.value(UsdGeomTokens->protoIndices, time).GetArraySize(), true);
      if (first) mark(first->size(), mask.size(), [&](std::size_t i) { return (*first)[i] != mask[i]; });
      if (!first) first = std::move(mask);
    }
  }

  void mark_all() { has_all_ = true; }

  PointChoice points() const {
    if (has_all_) return {};
    std::vector<std::uint32_t> points;
    for (std::uint32_t i = 0; i < marks_.size(); ++i)
      if (marks_[i]) points.push_back(i);
    return points;
  }

 private:
  /// None unless there are several.
  std::vector<double> times_of(const TfToken& name) const {
    std::vector<double> times;
    const UsdAttribute attribute = instancer_.prim().GetAttribute(name);
    if (instancer_.has(name) && attribute.ValueMightBeTimeVarying()) attribute.GetTimeSamples(&times);
    return times;
  }

  template <class Differs>
  void mark(std::size_t count, std::size_t other_count, const Differs& differs) {
    has_all_ |= count != other_count || (!marks_.empty() && marks_.size() != count);
    if (has_all_) return;
    marks_.resize(count);
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) { marks_[i] |= differs(i); });
    has_all_ = 2 * static_cast<std::size_t>(std::ranges::count(marks_, 1)) > count;
  }

  const Authored& instancer_;
  std::vector<std::uint8_t> marks_;
  bool has_all_ = false;
};

}  // namespace

InstancerPoints::InstancerPoints(const Authored& instancer, const Moment& moment, Diagnostics& diagnostics,
                                 const PointChoice& only) {
  const auto& tokens = *UsdGeomTokens;
  const double frame = moment.frame;
  choices = instancer.get<VtIntArray>(tokens.protoIndices, frame);
  const std::size_t count = choices.size();
  mask = UsdGeomPointInstancer(instancer.prim()).ComputeMaskAtTime(frame);
  if (!mask.empty() && mask.size() != count)
    throw BadArrays("there are {} ids; expected {}, one for each instance", mask.size(), count);
  if (only && !only->empty() && only->back() >= count)
    throw BadArrays("there are {} of \"protoIndices\"; expected as many as at other times", count);

  const PointReader reader(instancer, count, only);
  const PrimMoment own(moment, instancer.prim());
  VtVec3fArray velocities = reader.rates(tokens.velocities, tokens.positions, frame, diagnostics), accelerations,
               spins = reader.rates(tokens.angularVelocities, reader.orientations(), frame, diagnostics);
  if (instancer.has(tokens.velocities))
    accelerations = reader.rates(tokens.accelerations, tokens.positions, frame, diagnostics);
  flies_ = !velocities.empty() || !accelerations.empty() || !spins.empty();
  if (flies_) {
    InstancerArrays& sample = keys_.emplace_back(reader.arrays(frame, true));
    sample.velocities = std::move(velocities);
    sample.accelerations = std::move(accelerations);
    sample.angular_velocities = std::move(spins);
    const auto seconds_since = [&](const TfToken& name) {
      const UsdTimeCode start = held_time(reader.attribute(name), frame);
      return Shutter{own.seconds_of_flight(start, own.shutter.open), own.seconds_of_flight(start, own.shutter.close)};
    };
    flight_ = seconds_since(tokens.positions);
    spin_ = seconds_since(reader.orientations());
    nonlinear_keys_ = own.nonlinear_keys();
  } else if (const auto times = reader.blended_times(own)) {
    for (const double offset : times->empty() ? key_offsets(own.shutter, 1) : own.offsets_for(*times))
      keys_.push_back(reader.arrays(frame + offset, false));
  } else {
    if (own.shutter.blurs()) note_changing_topology(instancer.prim(), diagnostics);
    keys_.push_back(reader.arrays(frame, !reader.blended_times(own.frozen())));
  }
  if (keys_[0].positions.empty() && (only ? only->size() : count) > 0)
    throw BadArrays("there are no positions; expected {}, one for each of \"protoIndices\"", count);
}

void InstancerPoints::fly(std::size_t point, std::vector<Transform>& keys) const {
  const InstancerArrays& sample = keys_[0];
  const auto rate = [&](const VtVec3fArray& rates) { return rates.empty() ? 0 : rates[point].GetLength(); };
  constexpr double degrees_in_a_segment = 90, most_segments = 256;  // Keys turn the shorter way.
  const double turns = rate(sample.angular_velocities) * std::abs(spin_.close - spin_.open) / degrees_in_a_segment;
  int segments = rate(sample.accelerations) > 0 ? nonlinear_keys_ - 1 : 1;
  if (turns > segments) segments = static_cast<int>(std::min(std::ceil(turns), most_segments));
  for (int key = 0; key <= segments; ++key) {
    const double time = static_cast<double>(key) / segments;
    keys.push_back(sample.at(point, flight_.at(time)));
    if (spin_ != flight_) keys.back().linear = sample.at(point, spin_.at(time)).linear;
  }
}

bool InstancerPoints::place(std::size_t point, const std::optional<Transform>& outer,
                            const std::optional<Transform>& inner, std::vector<Transform>& keys) const {
  keys.clear();
  if (flies_) {
    fly(point, keys);
  } else {
    for (const InstancerArrays& key : keys_) keys.push_back(key.at(point));
  }
  if (keys.size() > 1 && (std::ranges::count(keys, keys[0]) == std::ssize(keys) || !can_blend(keys)))
    keys = {keys[keys.size() / 2]};
  if (is_collapsed(keys)) return false;

  const auto placed = [&](Transform key) {
    if (inner) key = key * *inner;
    return outer ? *outer * key : key;
  };
  // A turn about another point than the origin, or within a stretch, is no longer one that two keys hold.
  const bool bends = keys.size() > 1 &&
                     ((inner && inner->translation != Vec3d{0, 0, 0}) || (outer && !keeps_angles(outer->linear))) &&
                     std::ranges::any_of(keys, [&](const Transform& key) { return key.linear != keys[0].linear; });
  if (bends) {
    const std::vector<Transform> own = keys;
    follow_arcs({0, 1}, own.size(), [&](double time) { return placed(TransformKeys(own).at(time)); }, keys);
  } else if (outer || inner) {
    std::ranges::transform(keys, keys.begin(), placed);
  }
  return true;
}

InstancerChanges::InstancerChanges(const Authored& instancer) {
  const auto& tokens = *UsdGeomTokens;
  const auto changes = [&](const TfToken& name) {
    return instancer.has(name) && ever_changes(instancer.prim().GetAttribute(name));
  };
  ChangeSurvey survey(instancer);
  if (changes(tokens.ids)) survey.mark_all();
  choices = changes(tokens.protoIndices);
  if (choices) survey.compare<int>(tokens.protoIndices);
  survey.compare<GfVec3f>(tokens.positions);
  survey.compare<GfVec3f>(tokens.scales);
  survey.compare<GfQuatf>(tokens.orientationsf);
  survey.compare<GfQuath>(tokens.orientations);
  for (const TfToken& name : {tokens.velocities, tokens.accelerations, tokens.angularVelocities})
    survey.compare<GfVec3f>(name, true);
  survey.compare_visibility();
  points = survey.points();
}

}  // namespace motu::usd
