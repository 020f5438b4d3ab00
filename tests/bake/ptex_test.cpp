#include "motu/ptex.h"

#include "bake/bakery.h"
#include "support/scratch_folder.h"

namespace motu::testing {
namespace {

class BakedPtex : public ::testing::Test {
 protected:
  BakedPtex() {
    bakery.settings.bake->ptex = {.face_size = 8};
    bakery.settings.samples_per_pixel = 4;
    bakery.builder.add_light(PointLight{{0.7, -0.4, 1}, {1, 1, 1}});
  }

  /// A surface that glows with the map's light must look as a white one does under the lamp.
  void expect_to_show_the_light(const OwnedMesh& mesh) {
    bakery.add(mesh, "floor", 1);
    bakery.baked().write(file);
    Stage drawn;
    Appearance glow = drawn.lamp(1 / std::numbers::pi_v<float>);
    glow.emission->texture = drawn.builder.add_texture(PtexTexture{file});
    drawn.builder.add_mesh(world, mesh, {}, glow);
    drawn.settings.camera.fov_degrees = 20;
    const Picture expected = render(bakery.scene(), drawn.settings).picture;
    EXPECT_EQ(share_different(drawn.shoot(), expected, 0.03f), 0);
  }

  Bakery bakery;
  ScratchFolder folder;
  std::filesystem::path file = folder.path() / "floor.ptx";
};

/// 4 by 4 quads with their own corners, as exporters write a Ptex mesh, in an order of their own.
OwnedMesh ptex_quads() {
  const OwnedMesh whole = mapped_square(4);
  OwnedMesh mesh;
  for (std::uint32_t quad = 0; quad < 16; ++quad) {
    const Vec2f uvs[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    const std::uint32_t corners[] = {0, 1, 2, 5};
    for (std::uint32_t k = 0; k < 4; ++k) {
      mesh.positions.push_back(whole.positions[whole.indices[6 * quad + corners[k]]]);
      mesh.uvs.push_back(uvs[(k + quad) % 4]);
    }
    for (const std::uint32_t k : {0, 1, 2, 0, 2, 3}) mesh.indices.push_back(4 * quad + k);
    mesh.face_ids.insert(mesh.face_ids.end(), 2, quad * 5 % 16);
  }
  return mesh;
}

TEST_F(BakedPtex, FitsTheFacesThatAMeshHas) {
  expect_to_show_the_light(ptex_quads());
  const PtexReader reader(file);
  EXPECT_EQ(reader.header().faces, 16u);
  int borders = 0;
  for (const PtexFace& face : reader.faces()) borders += static_cast<int>(std::ranges::count(face.neighbours, -1));
  EXPECT_EQ(borders, 16);
}

TEST_F(BakedPtex, TrianglesFillBothHalvesOfTheirFaces) {
  const OwnedMesh whole = mapped_square(4);
  OwnedMesh mesh;
  for (std::uint32_t corner = 0; corner < whole.indices.size(); ++corner) {
    mesh.positions.push_back(whole.positions[whole.indices[corner]]);
    mesh.uvs.push_back({corner % 3 == 1 ? 1.f : 0.f, corner % 3 == 2 ? 1.f : 0.f});
    mesh.indices.push_back(corner);
    if (corner % 3 == 0) mesh.face_ids.push_back(corner / 3);
  }
  expect_to_show_the_light(mesh);
  EXPECT_TRUE(read_ptex_header(file).format.triangles);
}

TEST_F(BakedPtex, NeedsNoUvsAndSharesTexelsByArea) {
  const auto at = [](std::uint32_t x, std::uint32_t y) {
    return Vec3f{x == 2 ? 5.f : x ? 1.f : 0.f, y ? 1.f : 0.f, 0};
  };
  bakery.add(grid(2, 1, at), "floor");
  bakery.settings.bake->ptex = {.texels = 5 * 64};
  bakery.baked().write(file);
  const PtexReader reader(file);
  ASSERT_EQ(reader.header().faces, 2u);
  EXPECT_EQ(std::pair(reader.read(0).width, reader.read(0).height), std::pair(8, 8));
  EXPECT_EQ(std::pair(reader.read(1).width, reader.read(1).height), std::pair(32, 8));
}

TEST_F(BakedPtex, IsOfOneMesh) {
  for (const double z : {0, -1}) bakery.add(square(), "floor", 0, Transform::translate({0, 0, z}));
  EXPECT_THAT(bakery.refusal(), ::testing::HasSubstr("<object>.ptx"));
}

}  // namespace
}  // namespace motu::testing
