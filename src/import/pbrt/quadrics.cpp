// `sphere`, `disk`, `cylinder`, `cone`, `paraboloid` and `hyperboloid`.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/revolution.h"
#include "import/pbrt/shape_reader.h"

namespace motu::pbrt {
namespace {

class QuadricReader {
 public:
  using Profile = Revolution::Profile;

  explicit QuadricReader(ShapeReader& shape) : shape_(shape), p_(shape.p) {}

  void add_sphere() {
    const double radius = p_.not_negative("radius", 1);
    const auto [low, high] = heights(-radius, radius);
    const double bottom = std::clamp(low, -radius, radius), top = std::clamp(high, -radius, radius);
    if (bottom > -radius || top < radius || degrees() < 360 || radius == 0)
      return add(Profile::circle, {0, 0, bottom}, {std::sqrt((radius - top) * (radius + top)), 0, top}, bottom < top);
    read_appearance([&] { return 4 * std::numbers::pi * radius * radius; });
    send([&](SceneSink& sink) { sink.add_sphere(parent(), radius, shape_.transform, shape_.appearance); });
  }

  void add_disk() {
    const double radius = p_.not_negative("radius", 1), hole = p_.not_negative("innerradius", 0);
    const double height = p_.number("height", 0);
    if (hole > 0 || degrees() < 360 || radius == 0)
      return add(Profile::line, {radius, 0, height}, {hole, 0, height}, hole < radius);
    read_appearance([&] { return std::numbers::pi * radius * radius; });
    const Transform raised = shape_.transform * Transform::translate({0, 0, height});
    send([&](SceneSink& sink) { sink.add_disk(parent(), radius, raised, shape_.appearance); });
  }

  void add_cylinder() {
    const double radius = p_.not_negative("radius", 1);
    const auto [bottom, top] = heights(-1, 1);
    add(Profile::line, {radius, 0, bottom}, {radius, 0, top}, radius > 0 && bottom < top);
  }

  void add_cone() {
    const double radius = p_.not_negative("radius", 1), height = p_.number("height", 1);
    add(Profile::line, {radius, 0, 0}, {0, 0, height}, radius > 0 && height > 0);
  }

  void add_paraboloid() {
    const double radius = p_.not_negative("radius", 1);
    const auto [bottom, top] = heights(0, 1);
    add(Profile::parabola, {0, 0, bottom}, {radius, 0, top}, radius > 0 && bottom < top && top != 0);
  }

  void add_hyperboloid() {
    Vec3d from = p_.point("p1", {0, 0, 0}), to = p_.point("p2", {1, 1, 1});
    if (to.z == 0 && from.z != 0) std::swap(from, to);  // As in pbrt, this turns v and the front around.
    add(Profile::pbrt_hyperbola, from, to, true);
  }

 private:
  ObjectId parent() const { return shape_.attributes.parent; }
  double degrees() const { return std::clamp(p_.number("phimax", 360), 0.f, 360.f); }

  std::pair<double, double> heights(double low, double high) const {
    const double first = p_.number("zmin", static_cast<float>(low)),
                 second = p_.number("zmax", static_cast<float>(high));
    return {std::min(first, second), std::max(first, second)};
  }

  /// As in v4, the area for a light's "power" is that before the transform.
  template <class Area>
  void read_appearance(const Area& area) {
    shape_.curves.flush();
    shape_.read_appearance();
    Appearance& appearance = shape_.appearance;
    if (appearance.emission && shape_.attributes.light->power > 0)
      appearance.emission = shape_.attributes.light->over(area());
    const auto& linear = shape_.transform.linear;
    const double growth = shape_.kind == "disk" ? length(cross(linear.x, linear.y)) : std::abs(linear.determinant());
    if (appearance.emission && std::abs(growth - 1) > 0.05)
      shape_.context.report(Finding::note, p_.place,
                            "a scaled {} gives the light of its true size; pbrt gives about that of its unscaled size",
                            shape_.kind);
    // pbrt's rays find a mirrored quadric inside out. Its light samples do not, and they bring most of a lamp's light.
    if (!appearance.emission && shape_.transform.linear.determinant() < 0) appearance.reversed = !appearance.reversed;
  }

  template <class Call>
  void send(const Call& call) {
    shape_.context.send(p_.place, call);
  }

  void add(Profile profile, const Vec3d& from, const Vec3d& to, bool has_area) {
    const Revolution revolution{profile, from, to, degrees()};
    read_appearance([&] { return area_of(RevolvedMesh(revolution).view()); });
    if (!has_area || revolution.degrees == 0) return;
    send([&](SceneSink& sink) { sink.add_revolution(parent(), revolution, shape_.transform, shape_.appearance); });
  }

  ShapeReader& shape_;
  const Parameters& p_;
};

}  // namespace

bool add_quadric(ShapeReader& shape) {
  using Reader = QuadricReader;
  constexpr std::pair<std::string_view, void (Reader::*)()> kinds[] = {
      {"sphere", &Reader::add_sphere},         {"disk", &Reader::add_disk},
      {"cylinder", &Reader::add_cylinder},     {"cone", &Reader::add_cone},
      {"paraboloid", &Reader::add_paraboloid}, {"hyperboloid", &Reader::add_hyperboloid}};
  const auto* kind = std::ranges::find(kinds, shape.kind, [](const auto& each) { return each.first; });
  if (kind == std::end(kinds)) return false;
  (Reader(shape).*kind->second)();
  return true;
}

}  // namespace motu::pbrt
