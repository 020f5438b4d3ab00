// Light that a coat's medium scatters. This is the mean of pbrt-v4's walk, limit on its length included, by successive
// orders of scattering (van de Hulst 1980) over a few depths and directions. The phase function is a spike and a
// linear lobe with Henyey and Greenstein's first two moments (Joseph, Wiscombe and Weinman 1976).
#pragma once
#include "shading/materials/coat.h"

namespace motu::inline MOTU_TARGET {

class Haze {
 public:
  /// What the scattered light adds to f * pi, over `Coat::entering` for wi. The base reflects `base`, of which the
  /// share `diffusion` forgets its direction.
  [[gnu::noinline]] static MOTU_FN Color lobe(const Inputs& in, const Coat& coat, Float cos_o, const Color& base,
                                              Float diffusion, Mask active) {
    // Gauss's rule for a cosine-weighted mean.
    const Float mean_entering = 0.13965f * coat.entering(0.21234f, active) +
                                0.45848f * coat.entering(0.59053f, active) + 0.40187f * coat.entering(0.91141f, active);
    const Haze haze(in, coat, cos_o, mean_entering, diffusion, active);
    const Color albedo = in.color(slot::haze);
    const Color escaping{haze.escaping(albedo.x, base.x, active), haze.escaping(albedo.y, base.y, active),
                         haze.escaping(albedo.z, base.z, active)};
    return escaping * (coat.entering(cos_o, active) / max(mean_entering, 1e-6f));
  }

 private:
  /// Two directions beyond the critical angle, two within it, and the refracted view itself.
  static constexpr int directions = 5, beam = 4, cells = 6;
  static constexpr int down = 0, up = 1;
  /// Hardly any light comes back from deeper than this.
  static constexpr float deepest = 8;

  struct Direction {
    Float cosine;
    Float solid_angle, projected;  ///< Shares of a hemisphere.
    Float reflected, escaped;      ///< At the coat's surface.
    Float through;                 ///< The whole coat.
    /// For each cell, from the top: what crosses it, and what leaves it of the light that starts within.
    Float crosses[cells], leaves[cells];
  };

  /// Light that is about to fly, by way and direction.
  struct Light {
    Float from_cell[2][directions][cells];
    Float from_boundary[2][directions];
    Float unscattered[2][directions];  ///< Part of `from_boundary`.
  };

  MOTU_FN Haze(const Inputs& in, const Coat& coat, Float cos_o, Float mean_entering, Float diffusion, Mask active)
      : diffusion_(diffusion), flights_(in.shader.coat_depth) {
    const Float g = in.shader.uses(slot::asymmetry) ? in.scalar(slot::asymmetry, -1, 1) : Float(0.f);
    onward_ = sqr(max(g, 0.f));
    backward_ = sqr(min(g, 0.f));
    slope_ = 3.f * g / (1.f + abs(g));

    const Float critical = max(coat.critical_cosine(), 0.01f), depth = clamp(coat.thickness(), 1e-6f, float{deepest});
    for (int i = 0; i < directions; ++i) {
      Direction& d = directions_[i];
      const Float low = i < 2 ? Float(0.f) : critical, span = i < 2 ? critical : 1.f - critical;
      d.cosine = i == beam ? max(coat.inside_cosine(cos_o), 1e-3f) : low + span * (i % 2 == 0 ? 0.211325f : 0.788675f);
      d.solid_angle = i == beam ? Float(0.f) : 0.5f * span;
      d.projected = 2.f * d.cosine * d.solid_angle;
      d.reflected = fresnel_dielectric(d.cosine, 1.f / coat.eta());
      d.through = 1.f;
      for (int cell = 0; cell < cells; ++cell) {
        // Cells are thinnest at the top, where most of the light that gets out turns.
        const Float path = depth * (static_cast<float>(2 * cell + 1) / (cells * cells)) / d.cosine;
        d.crosses[cell] = exp(-min(path, 10.f));
        d.leaves[cell] = select(path < 0.01f, 1.f - 0.5f * path, (1.f - d.crosses[cell]) / path);
        d.through *= d.crosses[cell];
      }
    }
    fit_surface(coat.inner_reflectance(active), mean_entering / sqr(coat.eta()));
  }

  /// Makes these few directions reflect and let out as much diffuse light as the real surface, rough or not, does.
  MOTU_FN void fit_surface(Float reflected, Float escaped) {
    Float found = 0.f;
    for (const Direction& d : directions_) found += d.projected * d.reflected;
    Direction& near_critical = directions_[2];
    near_critical.reflected = min(near_critical.reflected + max(reflected - found, 0.f) / near_critical.projected, 1.f);
    const Float scale = min(reflected / max(found, 1e-6f), 1.f), kept = min(escaped / max(1.f - reflected, 1e-6f), 1.f);
    for (Direction& d : directions_) {
      d.reflected *= scale;
      d.escaped = (1.f - d.reflected) * kept;
    }
  }

  /// Of the light that has entered, in one channel.
  [[gnu::noinline]] MOTU_FN Float escaping(Float albedo, Float base, Mask active) const {
    Light light{};
    light.from_boundary[down][beam] = light.unscattered[down][beam] = 1.f;
    Float sum = 0.f;
    for (int flight = 0; flight < flights_ && any(active); ++flight) {
      fly(light);
      Float inside = 0.f;
      for (int i = 0; i < directions; ++i) {
        sum += select(active, (light.from_boundary[up][i] - light.unscattered[up][i]) * directions_[i].escaped, 0.f);
        inside += light.from_boundary[up][i] + light.from_boundary[down][i];
      }
      reflect(light.from_boundary, base);
      reflect(light.unscattered, base);
      for (int cell = 0; cell < cells; ++cell) inside += scatter(light, cell, albedo);
      active = active & (inside > 1e-3f);
    }
    return max(sum, 0.f);
  }

  /// Leaves in each place what has arrived there.
  MOTU_FN void fly(Light& light) const {
    for (int way = down; way <= up; ++way) {
      for (int i = 0; i < directions; ++i) {
        const Direction& d = directions_[i];
        Float& flux = light.from_boundary[way][i];
        for (int step = 0; step < cells; ++step) {
          const int cell = way == down ? step : cells - 1 - step;
          Float& here = light.from_cell[way][i][cell];
          const Float onward = flux * d.crosses[cell] + here * d.leaves[cell];
          here += flux - onward;
          flux = onward;
        }
        light.unscattered[way][i] *= d.through;
      }
    }
  }

  MOTU_FN void reflect(Float (&flux)[2][directions], Float base) const {
    Float at_base = 0.f;
    for (const Float& each : flux[down]) at_base += each;
    for (int i = 0; i < directions; ++i) {
      const Float rising = base * lerp(flux[down][i], at_base * directions_[i].projected, diffusion_);
      flux[down][i] = flux[up][i] * directions_[i].reflected;
      flux[up][i] = rising;
    }
  }

  /// Returns the light that goes on.
  MOTU_FN Float scatter(Light& light, int cell, Float albedo) const {
    Float total = 0.f, current = 0.f;
    for (int i = 0; i < directions; ++i) {
      total += light.from_cell[down][i][cell] + light.from_cell[up][i][cell];
      current += (light.from_cell[down][i][cell] - light.from_cell[up][i][cell]) * directions_[i].cosine;
    }
    const Float spread = 0.5f * (1.f - onward_ - backward_);
    for (int i = 0; i < directions; ++i) {
      const Float falling = light.from_cell[down][i][cell], rising = light.from_cell[up][i][cell];
      const Float weight = spread * directions_[i].solid_angle, tilt = slope_ * directions_[i].cosine * current;
      light.from_cell[down][i][cell] = albedo * (onward_ * falling + backward_ * rising + weight * (total + tilt));
      light.from_cell[up][i][cell] = albedo * (onward_ * rising + backward_ * falling + weight * (total - tilt));
    }
    return albedo * total;
  }

  Direction directions_[directions];
  Float onward_, backward_, slope_;  ///< The phase function's spikes, and the linear term of the rest.
  Float diffusion_;
  int flights_;
};

}  // namespace motu::inline MOTU_TARGET
