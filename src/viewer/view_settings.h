#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "motu/viewer.h"
#include "viewer/messages.h"

namespace motu::viewer {

/// The protocol's "settings".
struct ViewSettings {
  /// What needs new samples, or more.
  struct Sampling {
    Vector2<int> size{};
    std::optional<std::array<double, 4>> region;
    int samples = 0, max_depth = 0;
    bool denoise = false, grey = false, lod = false;
    std::optional<Aov> show;

    friend bool operator==(const Sampling&, const Sampling&) = default;
  };
  struct DisplayView {
    std::string display, view;

    friend bool operator==(const DisplayView&, const DisplayView&) = default;
  };

  Sampling sampling;
  bool follow_window = true;
  float exposure = 0;
  std::optional<DisplayView> transform;

  /// `own` are the scene's settings, adjusted. A size beyond the viewer's limits is scaled down.
  static ViewSettings starting_from(const RenderSettings& own, const ViewerOptions& options);
  /// Throws `Error` for options beyond the viewer's limits.
  static void check(const ViewerOptions& options);

  /// Takes a "set" request.
  void change(const Json& request);
  void apply(RenderSettings& settings) const;
  Json describe() const;
  /// For `motu render`. `own` are the scene's settings, and `settings` those after `apply`.
  std::vector<std::string> arguments(const RenderSettings& own, const RenderSettings& settings) const;
};

}  // namespace motu::viewer
