#include "import/pbrt/curve_batch.h"

#include <tuple>

namespace motu::pbrt {
namespace {

constexpr std::size_t max_batched_points = 1 << 18;

/// All of an appearance that curves can have.
auto look_of(const Appearance& a) {
  return std::tie(a.material, a.reversed, a.visibility, a.color, a.alpha.value, a.alpha.texture, a.lit_by, a.name,
                  a.material_name, a.media);
}

template <class T>
void append(std::vector<T>& all, std::span<const T> more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

void CurveBatch::add(const Place& place, ObjectId parent, const Curves& strand, const Transform& parent_from_strand,
                     const Appearance& appearance) {
  const Common common{parent,      parent_from_strand,      strand.basis, strand.degree, strand.form,
                      strand.keys, strand.widths.size() > 2};
  if (common != common_ || look_of(appearance) != look_of(appearance_)) flush();
  if (point_counts_.empty()) {
    place_ = place;
    common_ = common;
    appearance_ = appearance;
    appearance_.name = name_ = appearance.name;
    points_.resize(strand.keys);
  }
  const std::size_t count = strand.point_counts[0];
  for (int key = 0; key < strand.keys; ++key) append(points_[key], strand.points.subspan(key * count, count));
  append(point_counts_, strand.point_counts);
  append(widths_, strand.widths);
  append(normals_, strand.normals);
  if (points_[0].size() * points_.size() >= max_batched_points) flush();
}

void CurveBatch::flush() {
  if (point_counts_.empty()) return;
  for (std::size_t key = 1; key < points_.size(); ++key) append<Vec3f>(points_[0], points_[key]);
  const Curves curves{.basis = common_.basis,
                      .degree = common_.degree,
                      .form = common_.form,
                      .points = points_[0],
                      .point_counts = point_counts_,
                      .widths = widths_,
                      .normals = normals_,
                      .keys = common_.keys,
                      .like_pbrt = true};
  context_.send(place_,
                [&](SceneSink& sink) { sink.add_curves(common_.parent, curves, common_.transform, appearance_); });
  for (std::vector<Vec3f>& key : points_) key.clear();
  point_counts_.clear();
  widths_.clear();
  normals_.clear();
}

}  // namespace motu::pbrt
