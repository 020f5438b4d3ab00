// Small, sound files, as seeds and as the assets that scenes name.
#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "motu/ptex.h"

namespace motu::fuzz {

/// Four triangles round a vertex, or two quads and a triangle's three subfaces. Face 1 is constant, and the last has
/// 2^`log_size` texels a side.
inline std::string sample_ptex(const PtexFormat& format = {}, int log_size = 2) {
  const std::vector<std::uint32_t> counts = format.triangles ? std::vector{3U, 3U, 3U, 3U} : std::vector{4U, 4U, 3U};
  const std::vector<std::uint32_t> indices = format.triangles
                                                 ? std::vector<std::uint32_t>{0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1}
                                                 : std::vector<std::uint32_t>{0, 1, 2, 3, 1, 4, 5, 2, 3, 2, 5};
  const std::vector<Vec3f> positions(6, {1, 2, 3});
  PtexWriter writer(format, {counts, indices, positions});
  for (std::uint32_t face = 0; face < writer.face_count(); ++face) {
    const int height = face + 1 == writer.face_count() ? log_size : 1 + static_cast<int>(face % 3);
    const int width = face == 0 && !format.triangles ? height + 1 : height;
    std::vector<std::byte> texels(static_cast<std::size_t>(format.texel_bytes()) << (width + height));
    for (std::size_t i = 0; face != 1 && i < std::min<std::size_t>(texels.size(), 24); ++i)
      texels[i] = static_cast<std::byte>(i * 7 % 60);
    writer.set_face(face, width, height, texels);
  }
  return writer.bytes();
}

inline constexpr std::string_view sample_ppm = "P3\n2 2\n255\n10 20 30 40 50 60 70 80 90 200 210 220\n";

inline constexpr std::string_view sample_ply = R"(ply
format ascii 1.0
comment A quad, a concave pentagon and a triangle
element vertex 6
property float x
property float y
property double z
property float nx
property float ny
property float nz
property float u
property float v
element face 3
property list uchar int vertex_indices
property int face_indices
element edge 1
property list ushort float weights
end_header
0 0 0 0 0 1 0 0
1 0 0 0 0 1 1 0
1 1 0.5 0 0 1 1 1
0 1 0 0 0 1 0 1
2 0.5 0 0 0 1 2 0
1.5 0.5 0 0 0 1 2 1
4 0 1 2 3 0
5 0 1 4 2 5 1
3 1 4 2 2
2 0.5 0.25
)";

}  // namespace motu::fuzz
