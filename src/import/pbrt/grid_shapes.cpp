#include "import/pbrt/grid_shapes.h"

#include <algorithm>
#include <cmath>

#include "base/revolution.h"

namespace motu::pbrt {
namespace {

constexpr std::uint32_t nurbs_points_a_side = 30;
constexpr std::size_t max_nurbs_order = 64;

std::size_t required_count(const Parameters& p, const std::string& name, int least) {
  if (!p.find(name, type::integer))
    throw Error(p.place, "the shape has no \"integer {}\"; expected {} or more", name, least);
  return static_cast<std::size_t>(p.integer(name, least, least));
}

std::span<const float> required_numbers(const Parameters& p, const std::string& name, std::size_t count) {
  const Parameter* parameter = p.find(name, type::real);
  if (!parameter) throw Error(p.place, "the shape has no \"float {}\"; expected {} values", name, count);
  return parameter->numbers(count);
}

/// The B-splines that are not zero at one value of a parameter.
struct SplineWeights {
  double parameter;
  std::size_t first;  ///< The control point of the first.
  std::vector<double> values, slopes;
};

/// One direction of a NURBS surface.
class KnotVector {
 public:
  /// `axis` is "u" or "v".
  KnotVector(const Parameters& p, const std::string& axis) : order_(required_count(p, axis + "order", 2)) {
    if (order_ > max_nurbs_order)
      throw Error(p.place, "\"{}order\" is {}; expected at most {}", axis, order_, max_nurbs_order);
    points_ = required_count(p, "n" + axis, static_cast<int>(order_));
    knots_ = required_numbers(p, axis + "knots", points_ + order_);
    const float low = knots_[order_ - 1], high = knots_[points_];
    if (!std::ranges::is_sorted(knots_) || low == high)
      throw Error(p.place, "\"{}knots\" fall, or span nothing; expected them to rise", axis);
    const auto limit = [&](const std::string& name, float otherwise) {
      const float value = p.number(name, otherwise);
      if (value < low || value > high) throw Error(p.place, "\"{}\" is {}; expected {} to {}", name, value, low, high);
      return value;
    };
    start_ = limit(axis + "0", low);
    end_ = limit(axis + "1", high);
  }

  std::size_t points() const { return points_; }

  std::vector<SplineWeights> even_steps() const {
    std::vector<SplineWeights> steps;
    steps.reserve(nurbs_points_a_side);
    for (std::uint32_t i = 0; i < nurbs_points_a_side; ++i)
      steps.push_back(at(std::lerp(start_, end_, i / (nurbs_points_a_side - 1.))));
    return steps;
  }

 private:
  /// By the recurrence of Cox and de Boor. A knot belongs to the span before it, if there is one.
  SplineWeights at(double t) const {
    const auto ends = knots_.subspan(order_, points_ - order_ + 1);
    const auto end = t > knots_[order_ - 1] ? std::ranges::lower_bound(ends, t) : std::ranges::upper_bound(ends, t);
    SplineWeights weights{t, static_cast<std::size_t>(end - ends.begin()), std::vector(order_, 0.),
                          std::vector(order_, 0.)};
    const std::size_t span = weights.first + order_ - 1;
    weights.values[0] = 1;
    for (std::size_t degree = 1; degree < order_; ++degree) {
      // Each spline of the degree before is shared between two of this one.
      double value_left = 0, slope_left = 0;
      for (std::size_t i = 0; i < degree; ++i) {
        const double low = knots_[span + 1 + i - degree], high = knots_[span + 1 + i];
        const double share = weights.values[i] / (high - low), slope = share * static_cast<double>(degree);
        weights.values[i] = std::exchange(value_left, share * (t - low)) + share * (high - t);
        weights.slopes[i] = std::exchange(slope_left, slope) - slope;
      }
      weights.values[degree] = value_left;
      weights.slopes[degree] = slope_left;
    }
    return weights;
  }

  std::size_t order_, points_ = 0;
  std::span<const float> knots_;
  double start_ = 0, end_ = 0;
};

/// A point times its weight, and the weight.
struct Homogeneous {
  Vec3d point{0, 0, 0};
  double weight = 0;

  void add(const Homogeneous& other, double times) {
    point += other.point * times;
    weight += other.weight * times;
  }
};

std::vector<Homogeneous> read_control_points(const Parameters& p, std::size_t count) {
  const Parameter* plain = p.find("P", type::triple);
  if (!plain && !p.has("Pw"))
    throw Error(p.place, R"(the nurbs has no control points; expected "point P" or "float Pw")");
  const std::size_t width = plain ? 3 : 4;
  const std::span<const float> numbers = plain ? plain->numbers(3 * count) : required_numbers(p, "Pw", 4 * count);
  std::vector<Homogeneous> points;
  points.reserve(count);
  for (std::size_t i = 0; i < numbers.size(); i += width)
    points.push_back({{numbers[i], numbers[i + 1], numbers[i + 2]}, plain ? 1 : numbers[i + 3]});
  return points;
}

}  // namespace

OwnedMesh read_height_field(const Parameters& p) {
  const std::size_t columns = required_count(p, "nu", 1), rows = required_count(p, "nv", 1);
  const std::span<const float> heights = required_numbers(p, "Pz", columns * rows);
  OwnedMesh mesh;
  if (columns == 1 || rows == 1) return mesh;
  const auto share = [](std::size_t i, std::size_t count) {
    return static_cast<float>(i) / static_cast<float>(count - 1);
  };
  for (std::size_t i = 0; i < heights.size(); ++i) {
    mesh.uvs.push_back({share(i % columns, columns), share(i / columns, rows)});
    mesh.positions.push_back({mesh.uvs[i].x, mesh.uvs[i].y, heights[i]});
  }
  append_grid(mesh.indices, 0, static_cast<std::uint32_t>(columns - 1), static_cast<std::uint32_t>(rows - 1));
  return mesh;
}

OwnedMesh read_nurbs(const Parameters& p) {
  const KnotVector u_knots(p, "u"), v_knots(p, "v");
  const std::vector<Homogeneous> controls = read_control_points(p, u_knots.points() * v_knots.points());
  const std::vector<SplineWeights> columns = u_knots.even_steps();
  OwnedMesh mesh;
  for (const SplineWeights& v : v_knots.even_steps()) {
    for (const SplineWeights& u : columns) {
      Homogeneous sum, per_u, per_v;
      for (std::size_t j = 0; j < v.values.size(); ++j) {
        for (std::size_t i = 0; i < u.values.size(); ++i) {
          const Homogeneous& control = controls[(v.first + j) * u_knots.points() + u.first + i];
          sum.add(control, u.values[i] * v.values[j]);
          per_u.add(control, u.slopes[i] * v.values[j]);
          per_v.add(control, u.values[i] * v.slopes[j]);
        }
      }
      const Vec3d point = sum.point / sum.weight;
      const Vec3d along_u = per_u.point - point * per_u.weight, along_v = per_v.point - point * per_v.weight;
      const Vec3d normal = cross(along_u, along_v);
      // Where an edge shrinks to a point, only rounding is left of the normal.
      const bool has_normal = length(normal) > 1e-7 * (dot(along_u, along_u) + dot(along_v, along_v));
      mesh.positions.push_back(point.as<float>());
      mesh.normals.push_back(has_normal ? normalize(normal).as<float>() : Vec3f{0, 0, 0});
      mesh.uvs.push_back({static_cast<float>(u.parameter), static_cast<float>(v.parameter)});
    }
  }
  append_grid(mesh.indices, 0, nurbs_points_a_side - 1, nurbs_points_a_side - 1);
  return mesh;
}

}  // namespace motu::pbrt
