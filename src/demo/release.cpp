#include "demo/release.h"

#include <algorithm>
#include <array>

#include "demo/pbrt/shapes.h"
#include "motu/error.h"

namespace motu::demo {

void take_folder(const std::filesystem::path& folder) {
  const std::filesystem::path mark = folder / "motu-demo.txt";
  std::error_code ignored;
  if (std::filesystem::exists(folder, ignored) && !std::filesystem::exists(mark, ignored))
    throw Error(Location{folder}, "this is not a demo's, and would be overwritten; expected another folder");
  pbrt_out::create_folder(folder);
  pbrt_out::write_bytes(mark, "`motu demo` wrote this island, and may overwrite it.\n");
}

Vec3d display_encoded(const Rgb& linear) {
  const auto encoded = [](double x) { return std::pow(x, 1 / 2.2); };
  return {encoded(linear.x), encoded(linear.y), encoded(linear.z)};
}

bool is_plain_quads(const Mesh& mesh) {
  pbrt_out::check(mesh);
  if (mesh.face_level != 0 || mesh.normals.empty() || mesh.face_ids.empty()) return false;
  for (std::size_t quad = 0; quad < mesh.indices.size() / 6; ++quad)
    if (mesh.face_ids[2 * quad] != quad) return false;
  return true;
}

bool is_plain_shape(const Transform& parent_from_shape, const Appearance& appearance) {
  return parent_from_shape == Transform() && !appearance.emission && appearance.visibility == Visibility() &&
         appearance.lit_by == default_channels && !appearance.reversed && !appearance.subdivision &&
         !appearance.displacement && appearance.alpha.value == 1 && appearance.alpha.texture == TextureId::none;
}

std::optional<Vec2f> key_light_size(const Mesh& mesh, const Appearance& appearance) {
  const auto [x, y, z] = mesh.positions.empty() ? Vec3f{0, 0, 0} : mesh.positions[0];
  const std::array<Vec3f, 4> corners{{{x, y, 0}, {-x, y, 0}, {-x, -y, 0}, {x, -y, 0}}};
  constexpr std::array<std::uint32_t, 6> indices{0, 2, 1, 0, 3, 2};
  const std::optional<Emission>& emission = appearance.emission;
  if (!std::ranges::equal(mesh.positions, corners) || !std::ranges::equal(mesh.indices, indices) ||
      appearance.visibility.any() || !emission || emission->two_sided || emission->texture != TextureId::none)
    return {};
  return Vec2f{2 * x, 2 * y};
}

Exposed exposed(const Rgb& radiance) {
  int exposure = 0;
  std::frexp(std::max({radiance.x, radiance.y, radiance.z}), &exposure);
  return {radiance * std::ldexp(1.f, -exposure), exposure};
}

Transform world_from_dome(const EnvironmentLight& sky) {
  constexpr Matrix3<double> dome_from_map{{0, 0, -1}, {1, 0, 0}, {0, 1, 0}};
  return {sky.world_from_light * dome_from_map.transposed()};
}

}  // namespace motu::demo
