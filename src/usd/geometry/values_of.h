// Primvars as typed arrays that are known to fit their gprim.
#pragma once
#include <array>
#include <optional>
#include <span>

#include "usd/geometry/gprims.h"

namespace motu::usd {

/// How many values a gprim needs under each `Interpolation`.
using ElementCounts = std::array<std::size_t, 5>;

/// Where the findings about one prim go.
struct Reporter {
  Reporter(Diagnostics& diagnostics, std::string_view path) : diagnostics(diagnostics), path(path) {}
  Reporter(const Destination& to) : Reporter(to.diagnostics, to.path) {}

  Diagnostics& diagnostics;
  std::string_view path;
};

/// `T` is `float`, `Vec2f` or `Vec3f`.
template <class T>
class ValuesOf {
 public:
  /// Extra components are dropped, and a lone one is repeated. Empty, and reported to `to`, unless the primvar holds
  /// numbers, and as many as `counts` asks for.
  ValuesOf(const Primvar& primvar, std::string_view name, const ElementCounts& counts, const Reporter& to);
  ValuesOf() = default;
  // A copy's span would point into the original.
  ValuesOf(ValuesOf&&) noexcept = default;
  ValuesOf& operator=(ValuesOf&&) noexcept = default;

  bool empty() const { return values_.empty(); }
  Interpolation interpolation() const { return interpolation_; }
  bool is_indexed() const { return !indices_.empty(); }
  /// Whether a mesh's corners that share a point share a value.
  bool is_per_point() const {
    return interpolation_ == Interpolation::vertex || interpolation_ == Interpolation::varying;
  }

  std::span<const T> values() const { return values_; }  ///< Before any indices.
  std::uint32_t index(std::size_t element) const { return is_indexed() ? indices_[element] : element; }
  const T& operator[](std::size_t element) const { return values_[index(element)]; }
  /// At a corner of a mesh.
  std::size_t element(std::size_t face, std::size_t corner, std::size_t point) const {
    return std::array{std::size_t{0}, face, point, point, corner}[static_cast<int>(interpolation_)];
  }
  std::vector<T> flattened(std::size_t elements) const {
    std::vector<T> flat(elements);
    for (std::size_t i = 0; i < elements; ++i) flat[i] = (*this)[i];
    return flat;
  }

 private:
  VtValue source_;
  std::vector<T> converted_;
  std::span<const T> values_;  ///< Within one of those two.
  VtIntArray indices_;
  Interpolation interpolation_ = Interpolation::constant;
};

/// A grey is given as one number, since it may be read as one.
inline Primvar constant_primvar(const Vec3f& value) {
  return {value.x == value.y && value.y == value.z ? VtValue(value.x) : VtValue(GfVec3f(value.x, value.y, value.z))};
}

/// The two types are laid out alike.
inline std::span<const Vec3f> span_of(const VtVec3fArray& points) {
  return {reinterpret_cast<const Vec3f*>(points.cdata()), points.size()};
}
inline std::span<const int> span_of(const VtIntArray& numbers) { return {numbers.cdata(), numbers.size()}; }
/// Of numbers that are known not to be negative.
inline std::span<const std::uint32_t> unsigned_span_of(const VtIntArray& numbers) {
  return {reinterpret_cast<const std::uint32_t*>(numbers.cdata()), numbers.size()};
}

/// Throws `BadArrays` unless each is from 0 to less than `count`, the number of `things`.
void check_indices(const VtIntArray& indices, const char* name, std::size_t count, const char* things);
/// The number at each key. Throws `BadArrays` if they differ.
std::size_t points_per_key(const VtVec3fArray& points, int keys);

void report(const Reporter& to, Finding kind, const std::string& message);
/// `look`'s, named for the sink, and completed by `wardrobe`.
Appearance appearance_of(const BoundLook& look, int subset, PtexFaces faces, Wardrobe& wardrobe, const Destination& to);
/// For a shape that is no mesh.
void drop_displacement(Appearance& appearance, const char* shapes, const Destination& to);

}  // namespace motu::usd
