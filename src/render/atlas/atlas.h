#pragma once
#include <memory>

#include "render/atlas/ptex_layout.h"

namespace motu {

/// The surfaces of a bake, laid out in its map. It points into one version of a scene, and does not keep that alive.
class Atlas {
 public:
  /// For `settings.bake`. A Ptex layout has its own size. The scene remembers the last one, and its surfaces.
  /// Throws `Error` if they cannot be found or laid out.
  static std::shared_ptr<const Atlas> of(const Scene& scene, const RenderSettings& settings);
  /// Those that it would have: of all parts, whichever is chosen.
  static std::shared_ptr<const Surfaces> surfaces_of(const Scene& scene, const RenderSettings& settings);
  /// What `Bake::part` counts. The shapes that a USD mesh has for its materials stay together.
  static std::vector<std::span<const SurfacePart>> wholes_of(const Surfaces& surfaces);
  /// Those that the bake chooses.
  static std::span<const SurfacePart> parts_of(const Surfaces& surfaces, const Bake& bake);

  Atlas(std::shared_ptr<const Surfaces> surfaces, const Bake& bake, int width, int height);

  const Surfaces& surfaces() const { return *surfaces_; }
  const std::optional<PtexLayout>& ptex() const { return ptex_; }
  int width() const { return width_; }
  int height() const { return height_; }
  /// Gives `charts` those that may reach these texels, always in one order.
  void find_charts(const PixelBox& texels, std::vector<const Chart*>& charts) const;

 private:
  static constexpr int cell_side = 32;

  std::shared_ptr<const Surfaces> surfaces_;
  std::vector<Chart> charts_;
  std::optional<PtexLayout> ptex_;
  int width_, height_, columns_;
  std::vector<std::size_t> cell_starts_;  ///< In `cell_charts_`: for each cell in rows, and one more.
  std::vector<const Chart*> cell_charts_;
};

}  // namespace motu
