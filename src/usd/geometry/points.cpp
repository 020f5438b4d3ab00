#include <algorithm>
#include <map>

#include "usd/geometry/palette.h"
#include "usd/geometry/values_of.h"

namespace motu::usd {
namespace {

/// Gives the looks of points whose primvars differ, each of which takes a material.
class PointLooks {
 public:
  static constexpr std::size_t max_looks = 4096;

  PointLooks(std::size_t points, Wardrobe& wardrobe, const Destination& to)
      : counts_{1, points, points, points, points}, wardrobe_(wardrobe), to_(to) {
    bind(0);  // It finds which primvars are read.
    const std::size_t width = 3 * varying_.size();
    if (width == 0) return;
    std::vector<float> values;
    values.reserve(points * width);
    for (std::size_t point = 0; point < points; ++point)
      for (const ValuesOf<Rgb>* primvar : varying_)
        for (int channel = 0; channel < 3; ++channel) values.push_back((*primvar)[point][channel]);
    palette_ = make_palette(values, width, max_looks);
    if (!palette_.is_exact)
      report(to, Finding::fallback, fmt::format("the colours of some points are rounded to {} at most", max_looks));
  }

  const std::vector<std::uint32_t>& examples() const { return palette_.examples; }
  std::size_t group_of(std::size_t point) const { return palette_.group_of.empty() ? 0 : palette_.group_of[point]; }

  const BoundLook& bind(std::size_t point) {
    return wardrobe_.bind(Wardrobe::whole, [&](const TfToken& name) -> std::optional<ShapeValue> {
      const auto [known, is_new] = primvars_.try_emplace(name);
      ValuesOf<Rgb>& values = known->second;
      if (is_new) values = {wardrobe_.primvar(name), name.GetString(), counts_, to_};
      if (values.empty()) return {};
      if (values.interpolation() == Interpolation::constant) return values[0];
      if (is_new) varying_.push_back(&values);
      return values[point];
    });
  }

 private:
  ElementCounts counts_;
  Wardrobe& wardrobe_;
  const Destination& to_;
  std::map<TfToken, ValuesOf<Rgb>> primvars_;
  std::vector<const ValuesOf<Rgb>*> varying_;
  Palette palette_{.examples = {0}};
};

}  // namespace

void add_gprim(const PointData& points, Wardrobe& wardrobe, const Destination& to) {
  const std::size_t count = points_per_key(points.points, points.keys);
  if (count == 0) return report(to, Finding::note, "a Points prim has no points");
  const ValuesOf<float> widths(points.widths, "widths", {1, count, count, count, count}, to);
  for (const float width : widths.values())
    if (!(width >= 0)) throw BadArrays("\"widths\" holds {}; expected 0 or more", width);
  if (!widths.empty() && std::ranges::max(widths.values()) == 0)
    return report(to, Finding::fallback, "some points all have a width of 0, so nothing is drawn of them");

  PointLooks looks(count, wardrobe, to);
  std::vector<Appearance> appearances;
  std::vector<ObjectId> balls;  ///< Of radius 1, if the points move.
  const std::string material_name = looks.bind(0).name;
  for (const std::uint32_t example : looks.examples()) {
    const BoundLook& look = looks.bind(example);
    if (!wardrobe.wants(Wardrobe::whole, look)) return;
    Appearance& appearance =
        appearances.emplace_back(appearance_of(look, Wardrobe::whole, PtexFaces::quads, wardrobe, to));
    appearance.material_name = material_name;
    drop_displacement(appearance, "points", to);
    if (points.keys == 1) continue;
    balls.push_back(to.sink.add_object(to.path));
    to.sink.add_sphere(balls.back(), 1, {}, appearance);
    to.sink.close_object(balls.back());
  }

  std::vector<Transform> keys(points.keys);
  for (std::size_t point = 0; point < count; ++point) {
    const double radius = widths.empty() ? 0.5 : widths[widths.element(point, point, point)] / 2.;
    if (radius == 0) continue;
    for (int key = 0; key < points.keys; ++key) {
      keys[key] = to.parent_from_shape *
                  Transform::translate(from_usd(points.points[key * count + point]).as<double>()) *
                  Transform::scale({radius, radius, radius});
    }
    points.keys == 1 ? to.sink.add_sphere(to.parent, 1, keys[0], appearances[looks.group_of(point)])
                     : to.sink.add_instance(to.parent, balls[looks.group_of(point)], keys);
  }
}

}  // namespace motu::usd
