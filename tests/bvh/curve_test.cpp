#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "bvh/tracer.h"
#include "kernels/curve_surface.h"
#include "motu/ray_query.h"
#include "render/stage.h"
#include "scene/scene_data.h"

namespace motu::testing {
namespace {

using Basis = Curves::Basis;
using Form = Curves::Form;

/// One strand, which is also evaluated here in double, straight from the definitions.
struct Strand {
  std::vector<Vec3f> points;
  std::vector<float> widths{0.2f, 0.2f};
  Curves style;
  std::vector<Vec3f> normals;

  std::uint32_t count() const { return points.size() / style.keys; }
  int advance() const { return style.basis == Basis::bezier ? style.degree : 1; }
  int segments() const { return (static_cast<int>(count()) - style.degree - 1) / advance() + 1; }

  void add_to(SceneBuilder& builder, const Appearance& look, const Transform& transform = {},
              ObjectId parent = ObjectId::world) const {
    const std::uint32_t point_count = count();
    builder.add_curves(parent,
                       {style.basis,
                        style.degree,
                        style.form,
                        points,
                        {&point_count, 1},
                        widths,
                        normals,
                        style.keys,
                        style.like_pbrt},
                       transform, look);
  }

  /// De Boor's algorithm, or de Casteljau's.
  template <class At>
  auto blend(int segment, double t, const At& at) const {
    std::array<decltype(at(0)), 4> p{};
    const int n = style.degree;
    for (int i = 0; i <= n; ++i) p[i] = at(segment * advance() + i);
    for (int left = n; left > 0; --left) {
      for (int i = 0; i < left; ++i)
        p[i] += (p[i + 1] - p[i]) * (style.basis == Basis::bezier ? t : (t + left - 1 - i) / left);
    }
    return p[0];
  }
  Vec3d axis(int segment, double t, double time = 0) const {
    const double place = time * (style.keys - 1);
    const auto key = [&](int i, double k) { return points[static_cast<std::size_t>(k) * count() + i].as<double>(); };
    return blend(segment, t, [&](int i) {
      return key(i, place) + (key(i, std::ceil(place)) - key(i, place)) * (place - std::floor(place));
    });
  }
  double radius(int segment, double t) const {
    if (widths.size() == 2) return std::lerp(widths[0], widths[1], (segment + t) / segments()) / 2;
    return blend(segment, t, [&](int i) { return double{widths[i]}; }) / 2;
  }
  Vec3d normal(int segment, double t) const {
    const Vec3d a = normalize(normals[segment].as<double>()), b = normalize(normals[segment + 1].as<double>());
    const double angle = std::acos(std::min(dot(a, b), 1 - 1e-12));
    return (a * std::sin((1 - t) * angle) + b * std::sin(t * angle)) / std::sin(angle);
  }

  struct Crossing {
    double distance, across;  ///< `across` is 1 at the edge.
  };
  /// Wherever the ray meets the line that sweeps the strand, however far from the axis.
  std::vector<Crossing> crossings(const Vec3d& origin, const Vec3d& direction, double time) const {
    const bool surface = style.form == Form::ribbon && !style.like_pbrt;
    const Vec3d ahead = normalize(direction);
    std::vector<Crossing> all;
    for (int segment = 0; segment < segments(); ++segment) {
      const auto solve = [&](double t) {  // For the ray's offsets along the line, along itself, and from their plane.
        const Vec3d point = axis(segment, t, time), tangent = axis(segment, t + 1e-6, time) - point;
        const Vec3d line = normalize(cross(surface ? normal(segment, t) : ahead, tangent));
        const Vec3d off = cross(line, ahead), to = origin - point;
        return Vec3d{dot(to, cross(ahead, off)) / dot(off, off), dot(to, cross(line, off)) / dot(off, off),
                     dot(to, off)};
      };
      constexpr int steps = 24;
      bool positive = solve(0).z > 0;
      for (int i = 1; i <= steps; ++i) {
        double low = (i - 1.) / steps, high = 1. * i / steps;
        if (std::exchange(positive, solve(high).z > 0) == positive) continue;
        while (high - low > 1e-6) ((solve((low + high) / 2).z > 0) == positive ? high : low) = (low + high) / 2;
        const Vec3d found = solve(low);
        const double scale = style.form == Form::ribbon && !surface ? std::abs(dot(normal(segment, low), ahead)) : 1;
        if (surface || !positive)
          all.push_back({found.y / length(direction), std::abs(found.x) / (radius(segment, low) * scale)});
      }
    }
    return all;
  }
};

Strand wandering(Rng& rng, const Curves& style, int segments, bool point_widths) {
  Strand strand{.widths = {rng.in(0.03f, 0.1f), 0}, .style = style};
  const int count = (segments - 1) * strand.advance() + style.degree + 1;
  Vec3d point = random_point(rng, 0.5), step = normalize(random_point(rng, 1)) * (0.5 / strand.advance());
  Vec3d normal = normalize(cross(step, random_point(rng, 1)));
  for (int i = 0; i < count; ++i) {
    strand.points.push_back((point += step).as<float>());
    if (strand.advance() == 1 || i % strand.advance())
      step += random_point(rng, 0.12f / static_cast<float>(strand.advance()));
  }
  for (int key = 1; key < style.keys; ++key) {
    const Vec3f shift = random_point(rng, 0.3f).as<float>(), axis = random_point(rng, 0.2f).as<float>();
    for (int i = 0; i < count; ++i) strand.points.push_back(strand.points[i] + shift + cross(axis, strand.points[i]));
  }
  for (int i = 0; i <= segments; ++i) strand.normals.push_back((normal += random_point(rng, 0.25f)).as<float>());
  while (point_widths && std::cmp_less(strand.widths.size(), count)) strand.widths.push_back(rng.in(0.02f, 0.1f));
  return strand;
}

std::vector<Curves> every_style() {
  std::vector<Curves> styles;
  styles.reserve(12);
  for (int i = 0; i < 12; ++i) {
    styles.push_back({.basis = i % 2 ? Basis::bezier : Basis::bspline,
                      .degree = 2 + i / 2 % 2,
                      .form = i < 4 ? Form::flat : Form::ribbon,
                      .keys = i % 3 == 1 ? 2 + i / 4 : 1,
                      .like_pbrt = i >= 8});
  }
  return styles;
}

Scene scene_of(const Strand& strand) {
  Stage stage;
  strand.add_to(stage.builder, stage.matte(0.5f));
  return stage.builder.finish();
}

/// Every crossing of a ray, from the nearest.
class AllHits {
 public:
  explicit AllHits(const Strand& strand)
      : scene_(scene_of(strand)), tracer_(std::make_unique<Tracer>(scene_.data().view.geometry)) {}

  std::vector<Hit> operator()(const Vec3d& origin, const Vec3d& direction) const {
    std::vector<Hit> hits;
    for (Hit hit{};; hits.push_back(hit)) {
      const TracedRay ray{
          {origin.x, origin.y, origin.z, 0},    to_float4(direction.as<float>()), 1e9f, 0.3f, ray_kind::camera, false,
          hits.empty() ? nullptr : &hits.back()};
      tracer_->find_closest(1, [&](int) { return ray; }, &hit);
      if (!hit.leaf) return hits;
    }
  }
  LocalSurface surface(const Hit& hit) const {
    LocalSurface surface = read_curve(hit);
    surface.point += scene_.data().view.geometry.anchor;
    return surface;
  }

 private:
  Scene scene_;
  std::unique_ptr<Tracer> tracer_;
};

/// Strands of every style, in the world and in instances, with rays that pass close to them.
struct Thicket {
  struct Placed {
    Strand strand;
    Transform inward;
  };
  std::vector<Placed> strands;
  std::vector<Ray> rays;
  std::optional<Scene> scene;

  Thicket() {
    Stage stage;
    Rng rng(5);
    const Appearance look = stage.matte(0.5f);
    for (int round = 0; round < 4; ++round) {
      for (const Curves& style : every_style()) {
        const Strand strand = wandering(rng, style, round == 0 ? 19 : round, strands.size() % 5 < 2);
        const Vec3d scale = round == 0 ? Vec3d{1, 1, 1} : round == 1 ? Vec3d{-2, 2, 2} : Vec3d{0.5, 1, -2};
        const Transform transform =
            Transform::translate(random_point(rng, 1) + Vec3d{strands.size() % 7 == 3 ? 1e5 : 0, 0, 0}) *
            random_turn(rng) * Transform::scale(scale);
        if (round == 3) {
          const ObjectId object = stage.builder.add_object("strand");
          strand.add_to(stage.builder, look, {}, object);
          stage.builder.add_instance(ObjectId::world, object, transform);
        } else {
          strand.add_to(stage.builder, look, transform);
        }
        for (int i = 0; i < 40; ++i) {
          const float time = rng.next();
          const Vec3d near = strand.axis(i % strand.segments(), rng.next(), time) + random_point(rng, 0.03f);
          const Vec3d direction = normalize(random_point(rng, 1)) * rng.in(0.2f, 5);
          rays.push_back({transform.point(near) - direction * 0.3, direction.as<float>(), i % 4 ? 1e9f : 0.3f, time});
        }
        strands.push_back({strand, transform.inverse()});
      }
    }
    scene = stage.builder.finish();
  }
};

std::vector<Target> supported_targets() {
  std::vector targets{Target::scalar, Target::portable, Target::avx2, Target::avx512};
  std::erase_if(targets, [](Target target) { return !cpu_supports(target); });
  return targets;
}

TEST(Curves, MatchBruteForceOnEveryTarget) {
  const Thicket thicket;
  // A hit lies no nearer than with strands 2% wider, and no farther than with strands 2% narrower.
  std::vector<std::pair<double, double>> ranges;
  for (const Ray& ray : thicket.rays) {
    auto& [nearest, farthest] = ranges.emplace_back(miss, miss);
    for (const auto& [strand, inward] : thicket.strands) {
      const Vec3d origin = inward.point(ray.origin), direction = inward.linear * ray.direction.as<double>();
      const auto passes_near = [&](const Vec3f& p) {
        return length(cross(p.as<double>() - origin, normalize(direction))) < 0.7;
      };
      if (std::ranges::none_of(strand.points, passes_near)) continue;
      for (const auto& [distance, across] : strand.crossings(origin, direction, ray.time)) {
        if (distance > 0 && distance <= ray.max_distance && across < 1.02) nearest = std::min(nearest, distance);
        if (distance > 0 && distance <= ray.max_distance && across < 0.98) farthest = std::min(farthest, distance);
      }
    }
  }
  ASSERT_GT(std::ranges::count_if(ranges, [](auto range) { return range.second < miss; }), 600);

  for (const Target target : supported_targets()) {
    RayQuery query(*thicket.scene, target);
    std::vector<RayHit> hits(ranges.size());
    std::vector<std::uint8_t> blocked(ranges.size());
    query.intersect(thicket.rays, hits);
    query.occluded(thicket.rays, blocked);
    int wrong = 0;
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const double slack = 1e-3 / length(thicket.rays[i].direction);
      wrong += hits[i].distance < ranges[i].first - slack || hits[i].distance > ranges[i].second + slack;
      EXPECT_EQ(blocked[i] != 0, hits[i].distance < miss) << name_of(target) << ", ray " << i;
      RayHit alone;
      query.intersect({&thicket.rays[i], 1}, {&alone, 1});
      EXPECT_EQ(alone.distance, hits[i].distance) << "the other rays changed ray " << i << " on " << name_of(target);
    }
    // Both sides sample for changes of sign, and may miss two crossings that are close together at a fold.
    EXPECT_LE(wrong, 2) << name_of(target);
  }
}

TEST(Curves, SlantedStrandsTakeFewSteps) {
  // Ribbons in a square bundle, along the diagonal or along an axis.
  const auto trace = [](const Transform& turn, bool with_transform) {
    Stage stage;
    const Appearance look = stage.matte(0.5f);
    Rng rng(9);
    const auto place = [&](const Vec3d& p) { return (with_transform ? p : turn.point(p)).as<float>(); };
    for (int i = 0; i < 5000; ++i) {
      const double x = rng.next(), y = rng.next();
      Strand{{place({x, y, 0}), place({x, y, 5}), place({x, y, 10})},
             {0.002f, 0.002f},
             {Basis::bezier, 2, Form::ribbon},
             {place({1, 0, 0}), place({1, 0, 0})}}
          .add_to(stage.builder, look, with_transform ? turn : Transform{});
    }
    const Scene scene = stage.builder.finish();
    std::vector<Hit> hits(200);
    std::vector<std::uint32_t> steps(hits.size()), shapes;
    const auto tracer = std::make_unique<Tracer>(scene.data().view.geometry);
    tracer->steps = steps.data();
    const auto ray_at = [&](int i) {
      const Vec3d origin = turn.point({-1, i / 200., i / 25.});
      return TracedRay{
          {origin.x, origin.y, origin.z, 0}, to_float4(turn.linear.x.as<float>()), 1e9f, 0, ray_kind::camera};
    };
    tracer->find_closest(200, ray_at, hits.data());
    for (const Hit& hit : std::span(hits).subspan(1)) shapes.push_back(hit.leaf ? hit.packed_shape().id : ~0u);
    return std::pair(std::reduce(steps.begin(), steps.end()), shapes);
  };
  const auto [upright_steps, upright_shapes] = trace({}, true);
  for (const bool with_transform : {false, true}) {
    const auto [steps, shapes] = trace(Transform::rotate(54.7, {-1, 1, 0}), with_transform);
    EXPECT_LT(steps, 2 * upright_steps);
    EXPECT_EQ(shapes, upright_shapes);
  }
}

TEST(Curves, JointsAreCrossedExactlyOnce) {
  Rng rng(6);
  for (Curves style : every_style()) {
    style.keys = 1;
    Strand strand = wandering(rng, style, 18, false);
    strand.widths = {0.05f, 0.05f};
    const AllHits all_hits(strand);
    for (int i = 0; i < 17 * 24; ++i) {
      // Joints between segments and between runs, and places where segments are cut into pieces.
      const int segment = 1 + i % 17;
      const double t = i % 3 ? 0 : i % 2 ? 0.5 : 0.25;
      const Vec3d point = strand.axis(segment, t), tangent = normalize(strand.axis(segment, t + 1e-6) - point);
      const Vec3d side = normalize(cross(strand.normal(segment, t), tangent));
      const Vec3d direction = normalize(cross(side, tangent) + random_point(rng, 0.3f)).as<float>().as<double>();
      const auto hits = all_hits(point + tangent * rng.in(-1e-7f, 1e-7f) - direction * 0.25, direction);
      const auto is_there = [](const Hit& hit) { return std::abs(hit.distance - 0.25) < 0.01; };
      ASSERT_EQ(std::ranges::count_if(hits, is_there), 1) << "segment " << segment << " at " << t;
    }
  }
}

TEST(Curves, CornersHaveNoGapsAndEndsAreSquare) {
  // A right angle at zero, from (-1, 0) to (0, 1), in the ways that files spell it.
  const Vec3f a{-1, 0, 0}, b{0, 0, 0}, c{0, 1, 0};
  for (const Strand& strand : {Strand{{a, a * 0.6f, a * 0.3f, b, c * 0.3f, c * 0.6f, c}}, Strand{{a, a, b, b, b, c, c}},
                               Strand{.points = {a, a, a, b, b, b, b, c, c, c}, .style = {Basis::bspline, 3}},
                               Strand{.points = {a, a, b, b, c, c}, .style = {Basis::bspline, 2}}}) {
    const AllHits all_hits(strand);
    Rng rng(7);
    for (int i = 0; i < 3000; ++i) {
      const Vec3d p = (i % 3 == 0 ? a : i % 3 == 1 ? b : c).as<double>() + random_point(rng, 0.15f);
      const double off_axis = std::min(std::hypot(std::max(p.x, 0.), p.y), std::hypot(p.x, std::min(p.y, 0.)));
      if (std::min({std::abs(off_axis - 0.1), std::abs(p.x + 1), std::abs(p.y - 1)}) < 1e-3) continue;
      ASSERT_EQ(!all_hits({p.x, p.y, 1}, {0, 0, -1}).empty(), off_axis < 0.1 && p.x > -1 && p.y < 1)
          << p.x << ", " << p.y << " with " << strand.points.size() << " points";
    }
  }
}

TEST(Curves, OppositeNormalsLeaveARibbonWhole) {
  const AllHits all_hits(Strand{
      {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {0.2f, 0.2f}, {Basis::bezier, 2, Form::ribbon}, {{0, 0, 1}, {0, 0, -1}}});
  for (int i = 1; i < 200; ++i) ASSERT_EQ(all_hits({i / 100., 0.09, 1}, {0, 0, -1}).size(), 1u) << i;
}

TEST(Curves, SurfaceLiesOnTheRayAndIsLeftCleanly) {
  Rng rng(8);
  std::vector<Curves> styles = every_style();
  styles.push_back({.form = Form::round});
  styles.push_back({.form = Form::round, .like_pbrt = true});
  for (const Curves& style : styles) {
    const Strand strand = wandering(rng, style, 3, style.degree == 2);
    const AllHits all_hits(strand);
    int left = 0, returned = 0;
    for (int i = 0; i < 600; ++i) {
      const Vec3d direction = normalize(random_point(rng, 1));
      const Vec3d origin = strand.axis(i % 3, rng.next(), 0.3) + random_point(rng, 0.02f) - direction;
      for (const Hit& hit : all_hits(origin, direction)) {
        const LocalSurface surface = all_hits.surface(hit);
        ASSERT_LT(length(surface.point - (origin + direction * hit.distance)), 1e-4);
        // Rays that graze may meet a bent or tapering strand again.
        const Vec3d away = surface.normal * (i % 2 ? 1. : -1.),
                    onward = normalize(away + normalize(random_point(rng, 1)) * 0.9);
        const auto again = all_hits(surface.point + away * surface.rounding, onward);
        returned += !again.empty() && again[0].distance < 0.1;
        ++left;
      }
    }
    EXPECT_GT(left, 150);
    EXPECT_EQ(returned, 0);
  }
}

TEST(Curves, CoordinatesAndNormalsFollowTheForm) {
  Strand strand{.points = {{-1, 0, 0}, {0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}},
                .widths = {0.4f, 0},
                .style = {Basis::bspline}};
  strand.normals.assign(3, {0, 0.6f, 0.8f});
  // Three quarters along, where the radius is 0.05.
  const auto expect = [&](Form form, bool like_pbrt, double v, const Vec3d& normal) {
    strand.style.form = form;
    strand.style.like_pbrt = like_pbrt;
    const AllHits all_hits(strand);
    const auto hits = all_hits({1.5, 0.025, 1}, {0, 0, -1});
    ASSERT_EQ(hits.size(), 1u);
    EXPECT_EQ(hits[0].primitive(), 1u);
    const LocalSurface surface = all_hits.surface(hits[0]);
    EXPECT_NEAR(surface.uv.x, 0.75, 1e-5);
    EXPECT_NEAR(surface.uv.y, v, 1e-4);
    EXPECT_LT(length(surface.dpdu - Vec3d{2, 0, 0}), 1e-5);
    EXPECT_LT(length(surface.normal - normal), 1e-4);
  };
  const double half = std::sqrt(0.5);
  expect(Form::flat, false, 0.25, {0, 0, 1});
  expect(Form::round, false, 0.25, {0, half, half});
  expect(Form::round, true, 0.25, {0, -half, half});
  expect(Form::ribbon, false, 0.8125, {0, 0.6, 0.8});
  expect(Form::ribbon, true, 0.1875, {0, 0.6, 0.8});
}

TEST(Curves, AStraightStrandDoesNotShadeItself) {
  for (const Form form : {Form::flat, Form::round, Form::ribbon}) {
    Stage stage;
    const Strand strand{
        {{-9, 0, -3}, {-3, 0, -1}, {3, 0, 1}, {9, 0, 3}}, {1.5f, 1.5f}, {.form = form}, {{0, 0, 1}, {0, 0, 1}}};
    strand.add_to(stage.builder, stage.matte(0.5f));
    stage.builder.add_light(EnvironmentLight{});
    const RunningMean mean = mean_of(stage.shoot());
    ASSERT_LT(mean.standard_error(), 0.002);
    EXPECT_NEAR(mean.mean(), 0.5, 4.5 * mean.standard_error() + 1e-4);
  }
}

TEST(Curves, HitsNameTheirStrandAndSegmentPastThoseLeftOut) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  std::vector<Vec3f> points;
  for (const float y : {0.f, nan, 1.f, 2.f, 3.f}) {
    for (int i = 0; i < 22; ++i) points.push_back({y == 1 ? 0.5f : static_cast<float>(i) - 0.5f, y, 0});
  }
  const std::vector<std::uint32_t> counts(5, 22);
  const std::vector<float> widths{1, 1, 1, 1, 1, 1, 0, 0, 1, 1};
  Stage stage;
  const Curves curves{Basis::bspline, 2, Form::flat, points, counts, widths};
  Appearance unseen = stage.matte(0.5f);
  unseen.visibility.camera = false;
  stage.builder.add_curves(ObjectId::world, curves, Transform::translate({0, 0, 0.5}), unseen);
  stage.builder.add_curves(ObjectId::world, curves, {}, stage.matte(0.5f));
  stage.builder.add_curves(ObjectId::world, curves, Transform::scale({1, 0, 1}), stage.matte(0.5f));
  stage.builder.add_curves(ObjectId::world, {}, {}, stage.matte(0.5f));
  const Scene scene = stage.builder.finish();
  ASSERT_EQ(stage.diagnostics.entries().size(), 2u);
  EXPECT_EQ(stage.diagnostics.entries()[0].count, 2u);
  EXPECT_EQ(scene.summary().unique.curve_segments, 160);

  const std::vector<Ray> rays{{{17.5, 3, 1}, {0, 0, -1}}, {{0.5, 1, 1}, {0, 0, -1}}, {{0.5, 2, 1}, {0, 0, -1}}};
  std::vector<RayHit> hits(rays.size());
  RayQuery(scene, best_target()).intersect(rays, hits);
  EXPECT_EQ(std::tuple(hits[0].distance, hits[0].shape, hits[0].face, hits[0].triangle), std::tuple(1.f, 1u, 4u, 97u));
  EXPECT_EQ(hits[1].distance, miss) << "a strand of no length";
  EXPECT_EQ(hits[2].distance, miss) << "a strand of no width";
}

TEST(Curves, BadArraysAreRefusedByName) {
  const auto refuses = [](const std::function<void(Strand&)>& spoil, const char* message) {
    Strand strand{{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}}};
    spoil(strand);
    EXPECT_THAT([&] { scene_of(strand); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(message)));
  };
  refuses([](Strand& s) { s.style.degree = 4; }, "degree is 4");
  refuses([](Strand& s) { s.points.pop_back(); }, "has 3 points; expected at least 4");
  refuses([](Strand& s) { s.points.resize(5); }, "multiple of 3");
  refuses([](Strand& s) { s.points.resize(3 * 70'000 + 1); }, "the limit is 65535");
  refuses([](Strand& s) { s.points.resize(9), s.style.keys = 2; }, "have 9 points; expected 8");
  refuses([](Strand& s) { s.widths.resize(3); }, "3 widths");
  refuses([](Strand& s) { s.widths[1] = -1; }, "width is -1");
  refuses([](Strand& s) { s.style.form = Form::ribbon; }, "0 normals; expected 2");
}

}  // namespace
}  // namespace motu::testing
