// UsdGeomBasisCurves has three bases and three ways to end; a sink has open B-splines and Bezier curves.
#include <pxr/usd/usdGeom/tokens.h>

#include <algorithm>

#include "usd/geometry/values_of.h"

namespace motu::usd {
namespace {

/// How the values at a strand's vertices make its segments.
class StrandRule {
 public:
  enum class Basis : std::uint8_t { linear, bezier, bspline, catmull_rom };

  explicit StrandRule(const CurveData& curves) : is_periodic_(curves.wrap == UsdGeomTokens->periodic) {
    const auto& tokens = *UsdGeomTokens;
    if (curves.type == tokens.linear) {
      basis_ = Basis::linear;
    } else if (curves.basis == tokens.bspline) {
      basis_ = Basis::bspline;
    } else if (curves.basis == tokens.catmullRom) {
      basis_ = Basis::catmull_rom;
    } else if (curves.basis != tokens.bezier && !curves.basis.IsEmpty()) {
      throw BadArrays("\"basis\" is \"{}\"; expected bezier, bspline or catmullRom", curves.basis.GetString());
    }
    is_pinned_ = curves.wrap == tokens.pinned && (basis_ == Basis::bspline || basis_ == Basis::catmull_rom);
  }

  Basis basis() const { return basis_; }
  bool is_periodic() const { return is_periodic_; }
  bool is_pinned() const { return is_pinned_; }
  int degree() const { return basis_ == Basis::linear ? 2 : 3; }  ///< A sink has no lines.

  /// Throws `BadArrays` if no strand can have so many vertices.
  int segments(int vertices) const {
    const int step = basis_ == Basis::bezier ? 3 : 1;
    const int least = is_periodic_ ? (basis_ == Basis::linear ? 2 : 3) : basis_ == Basis::linear || is_pinned_ ? 2 : 4;
    if (vertices < least || (vertices - least) % step || vertices > max_segments) {
      throw BadArrays("\"curveVertexCounts\" holds {}; expected {}, {}, {} and so on, up to {}", vertices, least,
                      least + step, least + 2 * step, max_segments);
    }
    return is_periodic_ ? vertices / step : (vertices - least) / step + 1;
  }
  int varying_values(int vertices) const { return segments(vertices) + (is_periodic_ ? 0 : 1); }

  /// Appends the control values of an open B-spline, or else of a Bezier curve. `at(i)` is the value at vertex i.
  template <class T, class At>
  void append(std::vector<T>& to, int vertices, bool as_bspline, const At& at) const {
    // A pinned strand has a phantom vertex at each end, which mirrors the second in the first.
    const auto control = [&](int i) -> T {
      if (!is_pinned_) return at(i < vertices ? i : i - vertices);
      return i == 0 ? at(0) * 2.f - at(1) : i > vertices ? at(vertices - 1) * 2.f - at(vertices - 2) : at(i - 1);
    };
    const int count = segments(vertices);
    if (as_bspline || basis_ == Basis::bezier) {
      for (int i = 0; i < (as_bspline ? count + 3 : 3 * count + 1); ++i) to.push_back(control(i));
    } else if (basis_ == Basis::linear) {
      for (int i = 0; i < count; ++i) to.insert(to.end(), {control(i), (control(i) + control(i + 1)) * 0.5f});
      to.push_back(control(count));
    } else {
      for (int i = 0; i <= count; ++i) {
        const T before = control(i), here = control(i + 1), after = control(i + 2), third = (after - before) / 6.f;
        const T joint = basis_ == Basis::bspline ? here + (before + after - here * 2.f) / 6.f : here;
        if (i > 0) to.push_back(joint - third);
        to.push_back(joint);
        if (i < count) to.push_back(joint + third);
      }
    }
  }

 private:
  static constexpr int max_segments = 65535;

  Basis basis_ = Basis::bezier;
  bool is_periodic_, is_pinned_ = false;
};

class CurveTranslation {
 public:
  CurveTranslation(const CurveData& curves, Wardrobe& wardrobe, const Destination& to)
      : curves_(curves),
        wardrobe_(wardrobe),
        to_(to),
        rule_(curves),
        key_points_(points_per_key(curves.points, curves.keys)) {
    std::size_t vertices = 0, varying = 0;
    for (const int count : curves.point_counts) {
      varying += rule_.varying_values(count);
      vertices += count;
    }
    const bool is_indexed = !curves.indices.empty();
    if (const std::size_t given = is_indexed ? curves.indices.size() : key_points_; given != vertices)
      throw BadArrays("there are {} points; expected {}, the sum of \"curveVertexCounts\"", given, vertices);
    check_indices(curves.indices, "the curves' indices", key_points_, "points");
    counts_ = {1, curves.point_counts.size(), varying, key_points_, varying};
  }

  void add() {
    if (curves_.point_counts.empty()) return report(to_, Finding::note, "some curves have no strands");
    const ValuesOf<float> widths(curves_.widths, "widths", counts_, to_);
    for (const float width : widths.values())
      if (!(width >= 0)) throw BadArrays("\"widths\" holds {}; expected 0 or more", width);
    if (!widths.empty() && std::ranges::max(widths.values()) == 0)
      return report(to_, Finding::fallback, "some curves have a width of 0 everywhere, so nothing is drawn of them");

    const BoundLook& look = wardrobe_.bind(Wardrobe::whole, [&](const TfToken& name) { return shape_value(name); });
    if (!wardrobe_.wants(Wardrobe::whole, look)) return;
    check_uvs(look.needs.uv_set);

    // A B-spline takes a third of the memory, but cannot hold every width.
    const bool tapers = tapers_evenly(widths);
    const bool as_bspline = rule_.basis() == StrandRule::Basis::bspline &&
                            (tapers || (widths.interpolation() == Interpolation::vertex && !rule_.is_pinned()));
    std::vector<std::uint32_t> counts;
    for (const int count : curves_.point_counts)
      counts.push_back(as_bspline ? rule_.segments(count) + 3 : rule_.segments(count) * rule_.degree() + 1);
    const bool keeps_points = (as_bspline || rule_.basis() == StrandRule::Basis::bezier) && !rule_.is_periodic() &&
                              !rule_.is_pinned() && curves_.indices.empty();
    const std::vector<Vec3f> points = keeps_points ? std::vector<Vec3f>() : control_points(as_bspline);
    const std::vector<float> full_widths = tapers ? end_widths(widths) : control_widths(widths, as_bspline);
    const std::vector<Vec3f> normals = joint_normals();

    Appearance appearance = appearance_of(look, Wardrobe::whole, PtexFaces::quads, wardrobe_, to_);
    drop_displacement(appearance, "curves", to_);
    if (std::exchange(appearance.emission, {})) report(to_, Finding::unsupported, "curves that emit light");
    to_.sink.add_curves(to_.parent,
                        {.basis = as_bspline ? Curves::Basis::bspline : Curves::Basis::bezier,
                         .degree = rule_.degree(),
                         .form = normals.empty() ? form_without_normals() : Curves::Form::ribbon,
                         .points = keeps_points ? span_of(curves_.points) : points,
                         .point_counts = counts,
                         .widths = full_widths,
                         .normals = normals,
                         .keys = curves_.keys,
                         .like_pbrt = is_like_pbrt()},
                        to_.parent_from_shape, appearance);
  }

 private:
  struct Strand {
    std::size_t index = 0, first_vertex = 0, first_varying = 0;
    int vertices = 0, segments = 0, varying = 0;
  };

  template <class Visit>
  void for_strands(const Visit& visit) const {
    for (Strand strand; strand.index < curves_.point_counts.size(); ++strand.index) {
      strand.vertices = curves_.point_counts[strand.index];
      strand.segments = rule_.segments(strand.vertices);
      strand.varying = rule_.varying_values(strand.vertices);
      visit(strand);
      strand.first_vertex += strand.vertices;
      strand.first_varying += strand.varying;
    }
  }

  std::size_t point_of(const Strand& strand, int vertex) const {
    return curves_.indices.empty() ? strand.first_vertex + vertex : curves_.indices[strand.first_vertex + vertex];
  }

  /// At each end of each segment.
  template <class T>
  void read_joints(const ValuesOf<T>& values, const Strand& strand, std::vector<T>& joints) const {
    joints.clear();
    if (values.interpolation() == Interpolation::vertex) {
      rule_.append(joints, strand.vertices, false, [&](int i) { return values[point_of(strand, i)]; });
      for (int i = 0; i <= strand.segments; ++i) joints[i] = joints[i * rule_.degree()];
      return joints.resize(strand.segments + 1);
    }
    for (int i = 0; i <= strand.segments; ++i) {
      const std::size_t varying = strand.first_varying + (i < strand.varying ? i : 0);
      joints.push_back(values[values.element(strand.index, varying, varying)]);
    }
  }

  /// Whether each strand's width runs steadily from root to tip, to within rounding.
  bool tapers_evenly(const ValuesOf<float>& widths) const {
    if (widths.empty() || widths.interpolation() <= Interpolation::uniform) return true;
    if (widths.interpolation() == Interpolation::vertex) return false;
    bool is_even = true;
    std::vector<float> joints;
    for_strands([&](const Strand& strand) {
      read_joints(widths, strand, joints);
      const float root = joints.front(), tip = joints.back();
      for (int i = 1; i < strand.segments; ++i)
        is_even &= std::abs(root + (tip - root) * i / strand.segments - joints[i]) <= 1e-4f * (root + tip);
    });
    return is_even;
  }

  std::vector<float> end_widths(const ValuesOf<float>& widths) const {
    if (widths.empty()) return std::vector(2 * curves_.point_counts.size(), 1.f);
    std::vector<float> ends, joints;
    for_strands([&](const Strand& strand) {
      read_joints(widths, strand, joints);
      ends.insert(ends.end(), {joints.front(), joints.back()});
    });
    return ends;
  }

  std::vector<float> control_widths(const ValuesOf<float>& widths, bool as_bspline) const {
    std::vector<float> controls, joints;
    for_strands([&](const Strand& strand) {
      if (widths.interpolation() == Interpolation::vertex)
        return rule_.append(controls, strand.vertices, as_bspline, [&](int i) { return widths[point_of(strand, i)]; });
      read_joints(widths, strand, joints);
      for (int i = 0; i < strand.segments; ++i)
        for (int k = 0; k < rule_.degree(); ++k)
          controls.push_back(std::lerp(joints[i], joints[i + 1], static_cast<float>(k) / rule_.degree()));
      controls.push_back(joints.back());
    });
    for (float& width : controls) width = std::max(width, 0.f);  // Catmull-Rom overshoots.
    return controls;
  }

  std::vector<Vec3f> control_points(bool as_bspline) const {
    std::vector<Vec3f> controls;
    for (int key = 0; key < curves_.keys; ++key) {
      const std::span points = span_of(curves_.points).subspan(key * key_points_);
      for_strands([&](const Strand& strand) {
        rule_.append(controls, strand.vertices, as_bspline, [&](int i) { return points[point_of(strand, i)]; });
      });
    }
    return controls;
  }

  std::vector<Vec3f> joint_normals() const {
    const ValuesOf<Vec3f> normals(curves_.normals, "normals", counts_, to_);
    std::vector<Vec3f> all, joints;
    if (normals.empty()) return all;
    for_strands([&](const Strand& strand) {
      read_joints(normals, strand, joints);
      all.insert(all.end(), joints.begin(), joints.end());
    });
    return all;
  }

  Curves::Form form_without_normals() const {
    static const TfToken name("motu:curveForm");
    const VtValue form = VtValue::Cast<TfToken>(wardrobe_.primvar(name).values);
    return form.IsHolding<TfToken>() && form.UncheckedGet<TfToken>() == "flat" ? Curves::Form::flat
                                                                               : Curves::Form::round;
  }

  bool is_like_pbrt() const {
    static const TfToken name("motu:likePbrt");
    return VtValue::Cast<bool>(wardrobe_.primvar(name).values).GetWithDefault(false);
  }

  std::optional<ShapeValue> shape_value(const TfToken& name) const {
    const ValuesOf<Rgb> values(wardrobe_.primvar(name), name.GetString(), counts_, to_);
    if (values.empty()) return {};
    if (values.interpolation() == Interpolation::constant) return values[0];
    if (values.interpolation() == Interpolation::uniform)
      return FaceValues{values.flattened(curves_.point_counts.size())};
    std::vector<int> counts;
    std::vector<Rgb> all, joints;
    float straying = 0;  // From the even blend that is drawn.
    for_strands([&](const Strand& strand) {
      joints.clear();
      if (values.interpolation() == Interpolation::vertex)
        rule_.append(joints, strand.vertices, false, [&](int i) { return values[point_of(strand, i)]; });
      if (joints.empty()) read_joints(values, strand, joints);
      const Rgb step = (joints.back() - joints.front()) / static_cast<float>(joints.size() - 1);
      for (std::size_t i = 0; i < joints.size(); ++i)
        straying = std::max(straying, length(joints.front() + step * static_cast<float>(i) - joints[i]));
      counts.push_back(2);
      all.insert(all.end(), {joints.front(), joints.back()});
    });
    if (straying > 0.05f) {
      report(to_, Finding::unsupported,
             fmt::format("\"{}\" on curves is more than a blend from root to tip", name.GetString()));
    }
    return strand_face_values(counts, all);
  }

  /// A strand's u runs from 0 to 1, whatever its primvar says.
  void check_uvs(const TfToken& name) const {
    if (name.IsEmpty()) return;
    const ValuesOf<Vec3f> uvs(wardrobe_.primvar(name), name.GetString(), counts_, to_);
    if (uvs.empty()) return;
    bool agrees = true;
    std::vector<Vec3f> joints;
    for_strands([&](const Strand& strand) {
      read_joints(uvs, strand, joints);
      agrees &= std::abs(joints.front().x) + std::abs(joints.back().x - 1) < 1e-3f;
    });
    if (!agrees)
      report(to_, Finding::unsupported, "uvs on curves whose u does not run from 0 at the root to 1 at the tip");
  }

  const CurveData& curves_;
  Wardrobe& wardrobe_;
  const Destination& to_;
  StrandRule rule_;
  std::size_t key_points_;
  ElementCounts counts_{};
};

}  // namespace

void add_gprim(const CurveData& curves, Wardrobe& wardrobe, const Destination& to) {
  CurveTranslation(curves, wardrobe, to).add();
}

}  // namespace motu::usd
