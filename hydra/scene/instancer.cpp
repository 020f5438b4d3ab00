#include "hydra/scene/instancer.h"

#include <pxr/imaging/hd/tokens.h>

#include <cstring>

#include "usd/geometry/palette.h"
#include "usd/geometry/values_of.h"

namespace motu::hydra {
namespace {

/// The scene index has made samples of velocities.
bool places_points(const TfToken& primvar) {
  return primvar.GetString().starts_with("hydra:") || primvar == HdTokens->velocities ||
         primvar == HdTokens->accelerations || primvar == HdTokens->angularVelocities;
}

/// Returns false if they are over `limit`, or the arrays' lengths differ.
template <class T>
bool list_differences(const VtArray<T>& a, const VtArray<T>& b, std::size_t limit, std::vector<int>& places) {
  if (a.size() != b.size()) return false;
  if (a.cdata() == b.cdata()) return true;
  const auto differ = [&](std::size_t first, std::size_t count) {
    return std::memcmp(static_cast<const void*>(&a[first]), static_cast<const void*>(&b[first]), count * sizeof(T)) !=
           0;
  };
  constexpr std::size_t block = 1024;
  for (std::size_t first = 0, found = 0; first < a.size(); first += block) {
    const std::size_t end = std::min(first + block, a.size());
    if (!differ(first, end - first)) continue;
    for (std::size_t i = first; i < end; ++i) {
      if (!differ(i, 1)) continue;
      if (++found > limit) return false;
      places.push_back(static_cast<int>(i));
    }
  }
  return true;
}

}  // namespace

InstancerCategories::InstancerCategories(HdSceneDelegate& delegate, const SdfPath& path)
    : of_points(delegate.GetInstanceCategories(path)) {
  // UsdImagingDelegate matches collections against the instancer's own path. That of native instances is one of theirs,
  // and one within a native prototype has a path that no collection was written for.
  if (of_points.empty() && path.GetString().find("/__Prototype_") == std::string::npos)
    of_all = delegate.GetCategories(path);
}

Instancer::Instancer(HdSceneDelegate& source, const SdfPath& path, const usd::Shutter& shutter, bool has_links)
    : delegate(&source), parent(source.GetInstancerId(path)), is_visible(source.GetVisible(path)) {
  const PrimReader reader(source, path, shutter);
  const auto& names = *HdInstancerTokens;
  const Track tracks[] = {reader.primvar_track(names.instanceTranslations), reader.primvar_track(names.instanceScales),
                          reader.primvar_track(names.instanceRotations), reader.primvar_track(names.instanceTransforms),
                          reader.transform_track()};
  const auto& [positions, scales, rotations, matrices, own] = tracks;
  if (parent.IsEmpty()) keys = reader.transform_keys();
  for (const double time : reader.key_times(std::span(tracks).first(parent.IsEmpty() ? 4 : 5))) {
    const VtValue turns = rotations.at(time);
    arrays.push_back({.positions = positions.at(time).GetWithDefault<VtVec3fArray>(),
                      .scales = scales.at(time).GetWithDefault<VtVec3fArray>(),
                      .orientations = turns.GetWithDefault<VtQuatfArray>(),
                      .half_orientations = turns.GetWithDefault<VtQuathArray>(),
                      .matrices = matrices.at(time).GetWithDefault<VtMatrix4dArray>()});
    if (!parent.IsEmpty()) keys.push_back(own.transform_at(time, GfMatrix4d(1)));
  }
  point_count = std::max(arrays[0].positions.size(), arrays[0].matrices.size());
  try {
    arrays[0].check(point_count);
  } catch (const Error& error) {
    fault = error.what();
  }

  for (const TfToken& name : reader.primvar_names())
    if (!places_points(name)) primvars[name] = reader.primvar(name);
  if (has_links) categories = {source, path};
}

void Instancer::keys_of(std::size_t point, std::vector<Transform>& point_keys) const {
  point_keys.resize(arrays.size());
  for (std::size_t key = 0; key < arrays.size(); ++key)
    point_keys[key] = parent.IsEmpty() ? arrays[key].at(point) : keys[key] * arrays[key].at(point);
}

bool Instancer::hands_down_the_same(const Instancer& other) const {
  return parent == other.parent && is_visible == other.is_visible && fault == other.fault &&
         primvars == other.primvars && categories == other.categories;
}

std::optional<std::vector<int>> Instancer::moved_points(const Instancer& before, std::size_t limit) const {
  if (arrays.size() != before.arrays.size() || parent != before.parent || (!parent.IsEmpty() && keys != before.keys))
    return {};
  std::vector<int> points;
  for (std::size_t key = 0; key < arrays.size(); ++key) {
    const auto list = [&](auto array) {
      return list_differences(arrays[key].*array, before.arrays[key].*array, limit, points);
    };
    using Arrays = usd::InstancerArrays;
    if (!list(&Arrays::positions) || !list(&Arrays::scales) || !list(&Arrays::orientations) ||
        !list(&Arrays::half_orientations) || !list(&Arrays::matrices)) {
      return {};
    }
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points.size() <= limit ? std::optional(std::move(points)) : std::nullopt;
}

std::vector<Variant> variants_of(const Instancer& instancer, const VtIntArray& indices, const Inherited& from_above,
                                 const std::set<TfToken>& wanted, double prototype_points, const Location& where,
                                 Diagnostics& findings) {
  Inherited common{from_above.primvars, joined(from_above.categories, instancer.categories.of_all)};
  const std::size_t count = instancer.point_count;
  std::vector<std::pair<TfToken, usd::ValuesOf<Vec3f>>> varying;
  for (const auto& [name, primvar] : instancer.primvars) {
    if (!wanted.contains(name)) continue;
    if (primvar.interpolation == usd::Interpolation::constant) {
      common.primvars[name] = primvar;
      continue;
    }
    usd::ValuesOf<Vec3f> values(primvar, name.GetString(), {1, count, count, count, count}, {findings, where.file});
    if (!values.empty()) varying.emplace_back(name, std::move(values));
  }
  if (varying.empty() && instancer.categories.of_points.empty()) return {{common}};

  std::vector<float> numbers;
  for (const int point : indices)
    for (const auto& [name, values] : varying)
      numbers.insert(numbers.end(), {values[point].x, values[point].y, values[point].z});
  usd::Palette palette{.group_of = std::vector<std::uint32_t>(indices.size()), .examples = {0}};
  if (!varying.empty()) palette = usd::make_palette(numbers, 3 * varying.size(), usd::most_copies_of(prototype_points));
  if (!palette.is_exact) {
    findings.report(Finding::fallback, where,
                    fmt::format("the primvars of some instances are rounded to {} looks", palette.examples.size()));
  }

  std::vector<Variant> variants;
  std::map<std::pair<std::uint32_t, Categories>, std::size_t> known;
  for (std::uint32_t place = 0; place < indices.size(); ++place) {
    const bool has_categories = std::cmp_less(indices[place], instancer.categories.of_points.size());
    const Categories categories =
        has_categories ? joined(common.categories, instancer.categories.of_points[indices[place]]) : common.categories;
    const auto [variant, is_new] = known.try_emplace({palette.group_of[place], categories}, variants.size());
    if (is_new) {
      Primvars& own = variants.emplace_back(Inherited{common.primvars, categories}).inherited.primvars;
      const int example = indices[palette.examples[palette.group_of[place]]];
      for (const auto& [name, values] : varying) own[name] = usd::constant_primvar(values[example]);
    }
    variants[variant->second].places.push_back(place);
  }
  return variants;
}

}  // namespace motu::hydra
