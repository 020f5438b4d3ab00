#include "usd/geometry/values_of.h"

#include <pxr/base/gf/vec2d.h>
#include <pxr/base/gf/vec2h.h>
#include <pxr/base/gf/vec3h.h>
#include <pxr/base/gf/vec4d.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/base/gf/vec4h.h>

#include <algorithm>

namespace motu::usd {
namespace {

template <class T, class From>
T converted(const From& from) {
  const auto component = [&]([[maybe_unused]] std::size_t i) {
    if constexpr (GfIsGfVec<From>::value) {
      return i < From::dimension ? static_cast<float>(from[i]) : 0.f;
    } else {
      return static_cast<float>(from);
    }
  };
  if constexpr (std::is_same_v<T, float>) {
    return component(0);
  } else if constexpr (std::is_same_v<T, Vec2f>) {
    return {component(0), component(1)};
  } else {
    return {component(0), component(1), component(2)};
  }
}

template <class From, class T>
bool convert_from(const VtValue& value, std::vector<T>& to) {
  if (value.IsHolding<From>()) to = {converted<T>(value.UncheckedGet<From>())};
  if (value.IsHolding<VtArray<From>>()) {
    to.resize(value.GetArraySize());
    std::ranges::transform(value.UncheckedGet<VtArray<From>>().AsConst(), to.begin(), converted<T, From>);
  }
  return !to.empty();
}

template <class T, class... From>
std::vector<T> converted_from(const VtValue& value) {
  std::vector<T> to;
  (convert_from<From>(value, to) || ...);
  return to;
}

}  // namespace

template <class T>
ValuesOf<T>::ValuesOf(const Primvar& primvar, std::string_view name, const ElementCounts& counts, const Reporter& to)
    : source_(primvar.values), indices_(primvar.indices), interpolation_(primvar.interpolation) {
  if (primvar.empty()) return;
  constexpr std::size_t float_bytes = sizeof(float);
  using Alike = VtArray<std::tuple_element_t<sizeof(T) / float_bytes - 1, std::tuple<float, GfVec2f, GfVec3f>>>;
  if (source_.IsHolding<Alike>()) {
    values_ = {reinterpret_cast<const T*>(source_.UncheckedGet<Alike>().cdata()), source_.GetArraySize()};
  } else {
    values_ = converted_ = converted_from<T, GfVec3f, float, GfVec2f, GfVec4f, double, GfVec2d, GfVec3d, GfVec4d,
                                          GfHalf, GfVec2h, GfVec3h, GfVec4h, int, bool>(source_);
  }

  constexpr const char* words[] = {"constant", "uniform", "varying", "vertex", "faceVarying"};
  const auto kind = static_cast<int>(interpolation_);
  const std::size_t size = is_indexed() ? indices_.size() : values_.size();
  try {
    if (values_.empty()) throw BadArrays("\"{}\" is of the type {}; expected numbers", name, source_.GetTypeName());
    if (size != counts[kind] && interpolation_ != Interpolation::constant) {
      throw BadArrays("\"{}\" has {} {}; expected {}, since its interpolation is {}", name, size,
                      is_indexed() ? "indices" : "values", counts[kind], words[kind]);
    }
    if (is_indexed()) check_indices(indices_, fmt::format("{}:indices", name).c_str(), values_.size(), "values");
  } catch (const BadArrays& error) {
    report(to, Finding::damaged_file, error.what());
    values_ = {};
  }
}

template class ValuesOf<float>;
template class ValuesOf<Vec2f>;
template class ValuesOf<Vec3f>;

void check_indices(const VtIntArray& indices, const char* name, std::size_t count, const char* things) {
  if (indices.empty()) return;
  if (const std::uint32_t highest = std::ranges::max(unsigned_span_of(indices)); highest >= count) {
    throw BadArrays("{} hold {}; expected 0 or more and less than {}, the number of {}", name,
                    static_cast<int>(highest), count, things);
  }
}

std::size_t points_per_key(const VtVec3fArray& points, int keys) {
  if (keys < 1 || points.size() % keys)
    throw BadArrays("there are {} points; expected the same number at each of {} times", points.size(), keys);
  return points.size() / keys;
}

void report(const Reporter& to, Finding kind, const std::string& message) {
  to.diagnostics.report(kind, {std::string(to.path)}, message);
}

Appearance appearance_of(const BoundLook& look, int subset, PtexFaces faces, Wardrobe& wardrobe,
                         const Destination& to) {
  Appearance appearance = look.appearance;
  appearance.name = to.path;
  appearance.material_name = look.name;
  if (appearance.emission) appearance.emission->two_sided |= to.double_sided;
  wardrobe.complete(subset, faces, appearance);
  return appearance;
}

void drop_displacement(Appearance& appearance, const char* shapes, const Destination& to) {
  if (appearance.displacement) report(to, Finding::unsupported, fmt::format("displacement of {}", shapes));
  appearance.displacement.reset();
}

}  // namespace motu::usd
