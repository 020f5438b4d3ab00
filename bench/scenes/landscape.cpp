#include "scenes/landscape.h"

#include <numbers>

namespace motu::bench {
namespace {

using std::numbers::pi;

constexpr Rgb bark{0.2f, 0.13f, 0.08f}, grass{0.22f, 0.36f, 0.08f};

double ground_height(double x, double z) {
  double height = 0;
  for (int octave = 0; octave < 7; ++octave) {
    const double wavelength = 240 / std::pow(2.6, octave), heading = 2.4 * octave;
    height += 0.008 * wavelength * std::sin(2 * pi * (x * std::cos(heading) + z * std::sin(heading)) / wavelength);
  }
  return height;
}

Vec3d above_ground(const Vec3d& p) { return p + up * ground_height(p.x, p.z); }

Vec3d level(double azimuth) { return {std::cos(azimuth), 0, std::sin(azimuth)}; }

}  // namespace

Vec3d Landscape::across(const Vec3d& direction, double width, double twist) {
  return normalize(cross(direction, random_.around(up, twist))) * width;
}

Transform Landscape::pose(const Vec3d& position, const Vec3d& axis, double size, double twist) {
  const Vec3d x = across(axis, 1, twist);
  return {Matrix3<double>{x, axis, cross(x, axis)} * size, position};
}

Species Landscape::make_species(const std::string& name, int variants, const Rgb& color,
                                const std::function<void(Model&, Model&)>& model) {
  Species species;
  for (int i = 0; i < variants; ++i) {
    Model body, wood;
    model(body, wood);
    const Vec3d tint = Vec3d{1, 1, 1} * random_.uniform(0.7, 1.3) + random_.direction() * 0.1;
    const ObjectId object = sink_.add_object(name);
    const auto add = [&](const Model& part, const Rgb& reflectance) {
      if (!part.mesh().indices.empty())
        sink_.add_mesh(object, part.mesh(), {}, {sink_.add_material(DiffuseMaterial{{reflectance}}, name)});
    };
    add(body, color * tint.as<float>());
    add(wood, bark);
    sink_.close_object(object);
    species.push_back(object);
  }
  return species;
}

void Landscape::grow(Model& wood, const Arc& limb, double radius, int levels,
                     const std::function<void(const Arc&)>& foliage) {
  wood.add_tube(limb, radius, radius * 0.6, 4 + levels, 2 + levels);
  if (levels == 0) return foliage(limb);
  for (const double t : {0.6, 0.8, 1.0}) {
    const double span = length(limb.reach) * random_.uniform(0.62, 0.85);
    const Vec3d heading = random_.around(limb.tangent(t) + up * 0.1, 1);
    grow(wood, {limb.at(t), heading * span, random_.direction() * (0.15 * span)}, radius * 0.56, levels - 1, foliage);
  }
}

Species Landscape::broadleaf_trees() {
  return make_species("tree", 6, {0.14f, 0.3f, 0.06f}, [&](Model& foliage, Model& wood) {
    grow(wood, {{0, -0.3, 0}, up * 4.5, random_.direction() * 0.4}, 0.3, 6, [&](const Arc& twig) {
      for (int i = 0; i < 28; ++i) {
        const Vec3d heading = random_.direction(), stalk_end = twig.at(random_.uniform()) + heading * 0.15;
        const double size = random_.uniform(0.12, 0.24);
        foliage.add_leaf({stalk_end, heading * size, up * (-0.3 * size)}, across(heading, 0.6 * size, 0.7), 3);
      }
    });
  });
}

Species Landscape::conifers() {
  return make_species("conifer", 4, {0.08f, 0.2f, 0.07f}, [&](Model& needles, Model& wood) {
    const Arc trunk{{0, -0.3, 0}, up * 9.0, random_.direction() * 0.3};
    wood.add_tube(trunk, 0.16, 0.02, 10, 16);
    for (int b = 0; b < 110; ++b) {
      const double height = 0.15 + 0.85 * b / 110, span = 0.3 + 2.6 * (1 - height);
      const Arc bough{trunk.at(height), random_.around(level(2.4 * b) + up * 0.4, 0.2) * span, up * (-0.4 * span)};
      wood.add_tube(bough, 0.025, 0.006, 5, 6);
      for (int s = 0; s < int(14 * span); ++s) {
        const double t = random_.uniform(0.2, 1);
        const Arc shoot{bough.at(t), random_.around(bough.tangent(t), 1) * 0.45};
        wood.add_tube(shoot, 0.005, 0.002, 3, 1);
        for (int n = 0; n < 50; ++n) {
          const Vec3d heading = random_.around(shoot.tangent(0), 1.2);
          needles.add_blade({shoot.at(n / 50.0), heading * 0.14}, across(heading, 0.004, 2), 1);
        }
      }
    }
  });
}

Species Landscape::ferns() {
  return make_species("fern", 5, {0.13f, 0.33f, 0.07f}, [&](Model& leaflets, Model& wood) {
    for (int f = 0; f < 14; ++f) {
      const Vec3d outward = level(2.4 * f);
      const Arc frond{{0, 0, 0}, random_.around(up + outward * 0.4, 0.25), outward * 0.25 - up * 0.45};
      wood.add_tube(frond, 0.004, 0.001, 3, 10);
      for (int i = 0; i < 80; ++i) {
        const double t = 0.2 + 0.01 * i, span = 0.03 + 0.2 * (1 - t);
        const Vec3d heading = random_.around(cross(outward, up) * (i % 2 ? 1.0 : -1.0) + frond.tangent(t) * 0.5, 0.1);
        leaflets.add_blade({frond.at(t), heading * span, up * (-0.2 * span)}, frond.tangent(t) * 0.011, 3);
      }
    }
  });
}

Species Landscape::tufts() {
  return make_species("tuft", 8, grass, [&](Model& tuft, Model&) {
    for (int i = 0; i < 24; ++i) {
      const Vec3d outward = level(2.4 * i), heading = random_.around(up + outward * 0.35, 0.25);
      const Arc spine{outward * 0.05, heading * random_.uniform(0.6, 1.2), (outward - up) * random_.uniform(0.1, 0.4)};
      tuft.add_blade(spine, cross(outward, up) * 0.016, 5);
    }
  });
}

Species Landscape::blades() {
  return make_species("blade", 8, {0.36f, 0.38f, 0.12f}, [&](Model& blade, Model&) {
    blade.add_blade({{0, 0, 0}, up, {0, -0.1, random_.uniform(0.05, 0.4)}}, {0.012, 0, 0}, 6);
  });
}

Species Landscape::twigs() {
  return make_species("twig", 8, bark, [&](Model& twig, Model&) {
    const Arc stem{up * -0.5, up, random_.direction() * 0.12};
    twig.add_tube(stem, 0.014, 0.007, 6, 6);
    for (const double t : {0.35, 0.6}) twig.add_tube({stem.at(t), random_.around(up, 0.6) * 0.3}, 0.007, 0.004, 5, 2);
  });
}

Species Landscape::leaves(const Rgb& color) {
  return make_species("leaf", 6, color, [&](Model& leaf, Model&) {
    leaf.add_leaf({{0, 0, 0}, up, {0, 0, -random_.uniform(0.1, 0.4)}}, {random_.uniform(0.45, 0.7), 0, 0}, 8);
  });
}

Species Landscape::seedlings() {
  return make_species("seedling", 8, grass, [&](Model& plant, Model&) {
    const Arc stem{{0, 0, 0}, up, random_.direction() * 0.2};
    plant.add_tube(stem, 0.02, 0.012, 4, 4);
    for (int i = 0; i < 3; ++i) {
      const Vec3d heading = random_.around(level(2.1 * i) + up * 0.3, 0.2);
      plant.add_leaf({stem.at(1), heading * 0.45, up * -0.1}, across(heading, 0.3, 0.2), 4);
    }
  });
}

Species Landscape::stones(int steps) {
  return make_species("stone", 12, {0.42f, 0.39f, 0.35f}, [&](Model& stone, Model&) {
    const Vec3d radii{0.5, random_.uniform(0.18, 0.35), random_.uniform(0.3, 0.5)};
    const Vec3d broad = random_.direction() * 3.0, fine = random_.direction() * 5.0;
    stone.add_ball(steps, [&](const Vec3d& d) {
      return d * radii * (1 + 0.1 * std::sin(dot(d, broad) + 1) + 0.04 * std::sin(dot(d, fine)));
    });
  });
}

void Landscape::add_ground(double radius, const Rgb& color) {
  const auto stretch = [&](double t) { return 3 * radius * (t - 0.5) + 3000 * std::pow(2 * t - 1, 15); };
  const Species ground = make_species("ground", 1, color, [&](Model& terrain, Model&) {
    terrain.add_grid(512, 512, [&](double u, double v) { return above_ground({stretch(v), 0, stretch(u)}); });
  });
  sink_.add_instance(ObjectId::world, ground.front(), Transform::translate(site_));
}

void Landscape::for_each_place(const Scatter& how, const std::function<void(const Transform&)>& place) {
  for (int i = 0; i < how.count * density_; ++i) {
    const double distance = std::sqrt(random_.uniform(how.clearing * how.clearing, how.radius * how.radius));
    const Vec3d outward = level(random_.uniform(0, 2 * pi));
    const Vec3d position = site_ + above_ground(outward * distance + up * random_.uniform(0, how.lift));
    const Vec3d axis = random_.around(how.lying ? level(random_.uniform(0, 2 * pi)) : up, how.lean);
    // Small things outnumber large ones.
    const double size = std::lerp(how.smallest, how.largest, std::pow(random_.uniform(), 2));
    place(pose(position, axis, size, how.lying ? 0.4 : 10));
  }
}

void Landscape::scatter(const Species& species, const Scatter& how) {
  for_each_place(how, [&](const Transform& at) { sink_.add_instance(ObjectId::world, random_.pick(species), at); });
}

void Landscape::scatter_bushes(const Scatter& how) {
  const Species foliage = leaves({0.18f, 0.38f, 0.08f});
  std::vector<std::vector<Arc>> shoots;  // Of each frame.
  const Species frames = make_species("bush", 8, bark, [&](Model&, Model& wood) {
    shoots.emplace_back();
    for (int stem = 0; stem < 3; ++stem)
      grow(wood, {{0, 0, 0}, random_.around(up, 0.7) * 0.45}, 0.015, 3,
           [&](const Arc& a) { shoots.back().push_back(a); });
  });
  for_each_place(how, [&](const Transform& bush) {
    const auto variant = std::size_t(random_.uniform(0, double(frames.size())));
    sink_.add_instance(ObjectId::world, frames[variant], bush);
    for (const Arc& shoot : shoots[variant]) {
      for (int i = 1; i <= 15; ++i) {
        const Vec3d heading = random_.direction();
        const Transform leaf = pose(shoot.at(i / 15.0), heading, random_.uniform(0.06, 0.11), 0.7);
        sink_.add_instance(ObjectId::world, random_.pick(foliage), bush * leaf);
      }
    }
  });
}

Camera Landscape::camera(const std::string& name, const Vec3d& from, const Vec3d& to, double fov_degrees) const {
  const Vec3d forward = normalize(above_ground(to) - above_ground(from)), right = normalize(cross(forward, up));
  return {.name = name,
          .world_from_camera{{right, cross(right, forward), forward}, site_ + above_ground(from)},
          .fov_degrees = fov_degrees,
          .fov_axis = Camera::FovAxis::horizontal};
}

}  // namespace motu::bench
