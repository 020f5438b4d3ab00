// Laying surfaces out by their Ptex faces, on shelves. A face's rows go down the map from v = 0.
#pragma once
#include "render/atlas/chart.h"

namespace motu {

struct PtexLayout {
  struct Face {
    PixelBox texels;                 ///< None if no facet is in it.
    std::array<Vec3f, 4> corners{};  ///< In world space.
    bool is_alone = true;            ///< It has no neighbours, and its corners mean nothing.
  };
  /// Faces of one height, side by side.
  struct Shelf {
    int y0, y1;
    std::vector<std::uint32_t> faces;
  };

  /// Of each texel of such a face, the half nearer to (0,0) is one of the face's small triangles.
  bool are_triangles = false;
  std::vector<Face> faces;
  std::vector<Shelf> shelves;
  int width = 0, height = 0;
};

/// Appends to `charts`. Throws `Error` if the parts are not of one mesh, or there would be too many texels.
PtexLayout lay_out_faces(const Surfaces& surfaces, std::span<const SurfacePart> parts, const Bake::Ptex& size,
                         std::vector<Chart>& charts);

}  // namespace motu
