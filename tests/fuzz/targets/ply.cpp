#include "import/ply/ply.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "fuzz/files.h"
#include "fuzz/samples.h"
#include "fuzz/target.h"

namespace motu::fuzz {
namespace {

void read_ply_input(std::string_view input) {
  const testing::ScratchFolder folder;
  const bool zips = input.size() % 8 == 0;
  const TriangleMesh mesh = read_ply(folder.write("mesh.ply", zips ? gzipped(input) : input));
  const std::size_t vertices = mesh.positions.size(), triangles = mesh.indices.size() / 3;
  const auto fits = [](const auto& values, std::size_t count) { return values.empty() || values.size() == count; };
  ensure(mesh.indices.size() % 3 == 0 && fits(mesh.normals, vertices) && fits(mesh.uvs, vertices) &&
             fits(mesh.face_ids, triangles),
         "a mesh's arrays differ in length");
  for (const std::uint32_t index : mesh.indices) ensure(index < vertices, "an index is past the vertices");
  for (const std::uint32_t quad : mesh.quads) ensure(quad + 1 < triangles, "a quad is past the triangles");
}

template <class Real, class Count, class Index>
std::string binary_ply(std::endian order, const char* real, const char* count, const char* index) {
  std::string bytes = fmt::format(
      "ply\nformat binary_{0}_endian 1.0\nelement vertex 6\nproperty {1} x\nproperty {1} y\nproperty {1} z\n"
      "element face 4\nproperty list {2} {3} vertex_indices\nproperty {3} face_indices\nend_header\n",
      order == std::endian::big ? "big" : "little", real, count, index);
  const auto put = [&](auto value) {
    auto own = std::bit_cast<std::array<char, sizeof value>>(value);
    if (order != std::endian::native) std::ranges::reverse(own);
    bytes.append(own.begin(), own.end());
  };
  for (int i = 0; i < 6; ++i)
    for (const int coordinate : {i, i * i % 5, 0}) put(static_cast<Real>(coordinate));
  for (int corners = 3; corners <= 6; ++corners) {
    put(static_cast<Count>(corners));
    for (int i = 0; i <= corners; ++i) put(static_cast<Index>(i));
  }
  return bytes;
}

}  // namespace

Target ply_target() {
  return {read_ply_input,
          {std::string(sample_ply),
           binary_ply<float, std::uint8_t, std::int32_t>(std::endian::little, "float", "uchar", "int"),
           binary_ply<double, std::int16_t, std::uint16_t>(std::endian::big, "double", "short", "ushort"),
           binary_ply<std::int8_t, std::uint32_t, float>(std::endian::little, "char", "uint32", "float32")},
          literals_in("src/import/ply")};
}

}  // namespace motu::fuzz
