#include "hydra/scene/motion.h"

#include <pxr/imaging/hd/primvarsSchema.h>
#include <pxr/imaging/hd/timeSampleArray.h>
#include <pxr/imaging/hd/xformSchema.h>

#include "usd/values.h"

namespace motu::hydra {

Track::Track(const HdSampledDataSourceHandle& source, const usd::Shutter& shutter) {
  std::vector<float> times;
  const auto open = static_cast<float>(shutter.open), close = static_cast<float>(std::max(shutter.open, shutter.close));
  if (source && (open != 0 || close != 0) && source->GetContributingSampleTimesForInterval(open, close, &times)) {
    for (const float time : times) values_.push_back(source->GetValue(time));
    const auto is_like_first = [&](const VtValue& value) {
      return value.GetTypeid() == values_[0].GetTypeid() && value.GetArraySize() == values_[0].GetArraySize();
    };
    if (values_.size() > 1 && std::ranges::all_of(values_, is_like_first)) {
      const auto differs = [&](const VtValue& value) { return value != values_[0]; };
      std::ranges::any_of(values_, differs) ? times_.assign(times.begin(), times.end()) : values_.resize(1);
      return;
    }
  }
  values_.assign(1, source ? source->GetValue(0) : VtValue());
}

std::pair<std::size_t, double> Track::place_of(double time) const {
  const std::size_t next = std::ranges::upper_bound(times_, static_cast<float>(time)) - times_.begin();
  if (next == 0) return {0, 0};
  if (next == times_.size()) return {next - 1, 0};
  return {next - 1, (static_cast<float>(time) - times_[next - 1]) / (times_[next] - times_[next - 1])};
}

VtValue Track::at(double time) const {
  const auto [sample, share] = place_of(time);
  return share == 0 ? values_[sample]
                    : HdResampleNeighbors(static_cast<float>(share), values_[sample], values_[sample + 1]);
}

Transform Track::transform_at(double time, const GfMatrix4d& otherwise) const {
  const auto key = [&](std::size_t sample) { return usd::from_usd(values_[sample].GetWithDefault(otherwise)); };
  const auto [sample, share] = place_of(time);
  return share == 0 ? key(sample) : TransformKeys(std::vector{key(sample), key(sample + 1)}).at(share);
}

Motion::Motion(const HdRenderIndex& index, const SdfPath& path, const usd::Shutter& shutter)
    : source_(index.GetTerminalSceneIndex()->GetPrim(path).dataSource), shutter_(shutter) {}

Track Motion::transform_track() const { return {HdXformSchema::GetFromParent(source_).GetMatrix(), shutter_}; }

Track Motion::primvar_track(const TfToken& name) const {
  return {HdPrimvarsSchema::GetFromParent(source_).GetPrimvar(name).GetIndexedPrimvarValue(), shutter_};
}

std::vector<double> Motion::key_times(std::span<const Track> tracks) const {
  std::vector<double> times;
  for (const Track& track : tracks) times.insert(times.end(), track.times().begin(), track.times().end());
  if (times.empty()) return {shutter_.open};
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  return usd::key_offsets(shutter_, times);
}

std::vector<Transform> Motion::transform_keys(const GfMatrix4d& otherwise) const {
  const Track track = transform_track();
  std::vector<Transform> keys;
  for (const double time : key_times({&track, 1})) keys.push_back(track.transform_at(time, otherwise));
  return keys;
}

}  // namespace motu::hydra
