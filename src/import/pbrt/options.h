#pragma once

#include "import/pbrt/context.h"
#include "import/pbrt/statements.h"
#include "motu/settings.h"

namespace motu::pbrt {

/// Gathers the directives before `WorldBegin`. They may come in any order, and the last of each kind counts.
class Options {
 public:
  explicit Options(Context& context);

  /// `PixelFilter`, `Sampler`, `Integrator` or `Accelerator`.
  void set(const Statement& statement);
  void set_film(const Statement& statement, ColorSpace space);
  void set_camera(const Statement& statement, std::vector<Transform> world_from_camera);
  void set_transform_times(const Statement& statement);
  /// `Option`, which may come at any time.
  void set_option(const Statement& statement);

  /// Reads what was gathered. Call once, at `WorldBegin`.
  void finish();

  const SceneSettings& settings() const { return settings_; }
  /// What an `Option` has set since `finish`.
  std::optional<std::uint32_t> later_seed() const { return later_seed_; }
  bool has_film() const { return film_.parameters.place.file != nullptr; }
  bool integrator_has_media() const;
  bool integrator_has_subsurface() const;

 private:
  struct Choice {
    std::string kind;
    Parameters parameters;
  };

  bool is_on(const std::string& option) const;
  /// Returns how long it is open.
  float read_shutter();
  void read_filter();
  void read_sampler();
  void read_occlusion();
  int read_max_depth();
  void read_integrator();

  Context& context_;
  Choice film_, camera_, filter_, sampler_, integrator_;
  ColorSpace film_space_ = ColorSpace::srgb;
  SceneSettings settings_;
  std::optional<std::uint32_t> later_seed_;
  std::map<std::string, bool> switches_;  ///< The `Option`s that are true or false.
  bool finished_ = false;
  double start_time_ = 0, end_time_ = 1;  ///< Of the first and last keys, on the clock of the shutter.
};

}  // namespace motu::pbrt
