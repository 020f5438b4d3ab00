#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "motu/ptex.h"
#include "motu/ray_query.h"
#include "motu/render.h"
#include "refine/cages.h"
#include "refine/edge_splitting.h"

namespace motu::testing {
namespace {

constexpr TextureId first_texture{0};

template <class Value>
ImageTexture image_of(int side, const Value& value) {
  std::vector<float> texels;
  for (int y = side - 1; y >= 0; --y)
    for (int x = 0; x < side; ++x) texels.push_back(value(x, y));
  const auto bytes = std::as_bytes(std::span(texels));
  return {.image = std::make_shared<Image>(side, side, 1, TexelType::f32, std::vector(bytes.begin(), bytes.end())),
          .wrap = ImageTexture::Wrap::clamp};
}

ImageTexture noise_image() {
  std::mt19937 random(5);
  return image_of(8, [&](int, int) { return static_cast<float>(random() % 100) / 100; });
}

/// Face f is 2^(2 + f % 3) texels wide, and holds `value(f, u, v)`.
template <class Value>
PtexTexture ptex_of(const Polygons& cage, const Value& value) {
  PtexWriter writer({.type = TexelType::f32, .channels = 1}, {cage.sizes, cage.indices});
  for (std::uint32_t face = 0; face < writer.face_count(); ++face) {
    const int log_side = 2 + static_cast<int>(face % 3), side = 1 << log_side;
    const auto centre = [&](int i) { return (static_cast<float>(i) + 0.5f) / static_cast<float>(side); };
    std::vector<float> texels;
    for (int v = 0; v < side; ++v)
      for (int u = 0; u < side; ++u) texels.push_back(value(face, centre(u), centre(v)));
    writer.set_face(face, log_side, log_side, std::as_bytes(std::span(texels)));
  }
  return {.file = "heights.ptx", .contents = std::make_shared<std::string>(writer.bytes())};
}

OwnedMesh unit_quad() { return sheet(1).exported(); }

/// From the origin, at each vertex and the middle of each edge.
int escaping_rays(const OwnedMesh& mesh) {
  Diagnostics diagnostics;
  SceneBuilder builder(diagnostics);
  builder.add_mesh(ObjectId::world, mesh.view(), {}, {builder.add_material({}, "")});
  std::vector<Ray> rays;
  for (std::size_t c = 0; c < mesh.indices.size(); ++c) {
    const Vec3f a = mesh.positions[mesh.indices[c]], b = mesh.positions[mesh.indices[c - c % 3 + (c + 1) % 3]];
    rays.insert(rays.end(),
                {{.direction = a}, {.direction = a + b}, {.direction = (a + b) * 0.5f + Vec3f{1e-3f, 2e-3f, 3e-3f}}});
  }
  std::vector<std::uint8_t> blocked(rays.size());
  const Scene scene = builder.finish();
  RayQuery(scene, best_target()).occluded(rays, blocked);
  return static_cast<int>(std::ranges::count(blocked, 0));
}

TEST(Displacement, FollowsAGraphOfImagesAndRecomputesNormals) {
  const ImageTexture ramp = image_of(64, [](int x, int) { return (static_cast<float>(x) + 0.5f) / 64; });
  const ProductTexture half{{.texture = TextureId{1}}, {{0.5f, 0.5f, 0.5f}}};
  for (const float front : {1.f, -1.f}) {
    OwnedMesh quad = unit_quad();
    quad.normals.assign(4, {0, 0, 3 * front});
    const OwnedMesh mesh = refined(quad, {}, Displacement{TextureId{2}, 2, 0.25f, 0.05f}, {noise_image(), ramp, half});
    for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
      const Vec3f& p = mesh.positions[v];
      if (p.x < 0.15f || p.x > 0.85f) continue;
      EXPECT_NEAR(p.z, front * (p.x + 0.25f), 1e-4);
      EXPECT_LT(length(mesh.normals[v] - normalize(Vec3f{-1, 0, front})), 1e-3);
    }
  }
}

TEST(Displacement, ReadsSolidTexturesAtTheMeshsOwnPositions) {
  const SolidTexture cubes{SolidTexture::Kind::checks,
                           Transform::translate({0.55, 0, 0.5}) * Transform::scale({1, 0, 1})};
  for (const Vec3f& p : refined(unit_quad(), {}, Displacement{first_texture, 1, 0, 0.3f}, {cubes}).positions)
    EXPECT_EQ(p.z, p.x > 0.45f ? 1 : 0);
}

TEST(Displacement, DetailFinerThanTheMeshIsAveraged) {
  // Every vertex falls between two white texels.
  const ImageTexture stripes = image_of(256, [](int x, int) { return (x + 1) % 4 < 2 ? 1.f : 0.f; });
  for (const Vec3f& p : refined(unit_quad(), {}, Displacement{first_texture, 1, 0, 0.1f}, {stripes}).positions)
    EXPECT_NEAR(p.z, 0.5f, 1e-3);
}

TEST(Displacement, ReadsEachPtexFaceAtItsOwnCoordinates) {
  const Polygons flat = sheet(2);
  const PtexTexture slope = ptex_of(flat, [](std::uint32_t face, float u, float v) {
    const std::uint32_t row = face / 2;
    return 0.1f * (static_cast<float>(face % 2) + u) + 0.3f * (static_cast<float>(row) + v);
  });
  for (const OwnedMesh& mesh :
       {refined(flat.exported(), Subdivision{.level = 4}, Displacement{first_texture}, {slope}),
        refined(flat.exported(), Subdivision{.level = 1}, Displacement{first_texture, 1, 0, 0.1f}, {slope}),
        refined(flat.exported(), {}, Displacement{first_texture, 1, 0, 0.1f}, {slope})}) {
    const auto is_inside = [](float x) { return std::abs(x - std::round(x)) > 0.2f; };
    int checked = 0;
    for (const Vec3f& p : mesh.positions) {
      if (!is_inside(p.x) || !is_inside(p.y)) continue;
      EXPECT_NEAR(p.z, 0.1f * p.x + 0.3f * p.y, 1e-4);
      ++checked;
    }
    EXPECT_GT(checked, 300);
  }
  EXPECT_THAT(refusal([&] { refined(flat.exported(1), {}, Displacement{first_texture}, {slope}); }),
              ::testing::AllOf(::testing::HasSubstr("\"subject\""), ::testing::HasSubstr("heights.ptx")));
}

TEST(Displacement, RaisesEachSideOfAHardEdgeByTheHeight) {
  const OwnedMesh mesh = refined(cube.exported(), {}, Displacement{.offset = 0.25f, .edge_length = 0.6f});
  for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
    EXPECT_NEAR(largest_component(mesh.normals[v]), 1, 1e-6);
    EXPECT_NEAR(dot(mesh.positions[v], mesh.normals[v]), 1.25f, 1e-6);
  }
}

TEST(Displacement, SmoothsAcrossUnsharedVerticesAndMovesEveryKey) {
  OwnedMesh ball = subdivide(cube.cage(), {.level = 3});
  ball.normals.clear();
  const std::size_t vertices = ball.positions.size();
  for (std::size_t v = 0; v < vertices; ++v) ball.positions[v] = normalize(ball.positions[v]);
  for (std::size_t v = 0; v < vertices; ++v)
    ball.positions.push_back(Vec3f{ball.positions[v].y, -ball.positions[v].x, ball.positions[v].z} * 2.f);
  ball.keys = 2;
  const OwnedMesh mesh = refined(ball, {}, Displacement{.offset = 0.5f});
  std::map<std::array<float, 3>, Vec3f> normals;
  for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
    const Vec3f& p = mesh.positions[v];
    EXPECT_NEAR(length(p), v < vertices ? 1.5 : 2.5, 1e-3);
    EXPECT_GT(dot(mesh.normals[v], normalize(p)), 0.999);
    EXPECT_EQ(normals.emplace(std::array{p.x, p.y, p.z}, mesh.normals[v]).first->second, mesh.normals[v]);
  }
  EXPECT_EQ(open_edges(refined(ball, {}, Displacement{first_texture, 0.1f, 0, 0.15f}, {noise_image()}), 1), 0);
}

TEST(Displacement, ClosedMeshesStayClosed) {
  std::mt19937 random(9);
  const auto noise = [&](std::uint32_t, float, float) { return static_cast<float>(random() % 100) / 100; };
  const std::vector<Texture> textures = {noise_image(), ptex_of(cube, noise), ptex_of(tower(), noise)};
  OwnedMesh hard = cube.exported();
  for (std::uint32_t v = 0; v < 24; ++v)
    hard.normals.push_back(hard.positions[v - v % 4] + hard.positions[v - v % 4 + 2]);
  const Transform skew = Transform::rotate(20, {1, 2, 3}) * Transform::scale({1, 1.7, 0.6});
  const std::vector<Subdivision::Crease> creases = {{0, 1}, {1, 2}, {2, 3, 2}};
  const OwnedMesh meshes[] = {
      refined(cube.exported(), {}, Displacement{TextureId{0}, 0.2f, 0, 0.4f}, textures, skew),
      refined(hard, {}, Displacement{TextureId{1}, 0.2f, 0, 0.4f}, textures),
      refined(tower().triangles(), {}, Displacement{TextureId{0}, 0.2f, 0, 0.3f}, textures, skew),
      refined(hard, Subdivision{.level = 3, .creases = creases}, Displacement{TextureId{1}, 0.2f}, textures),
      refined(hard, Subdivision{.level = 1}, Displacement{TextureId{1}, 0.2f, 0, 0.25f}, textures),
      refined(subdivide(tower().cage(), {.level = 3, .creases = creases}), {}, Displacement{TextureId{2}, 0.2f},
              textures),
  };
  for (const OwnedMesh& mesh : meshes) {
    EXPECT_GT(mesh.indices.size(), 3 * 500u);
    EXPECT_EQ(open_edges(mesh), 0);
    EXPECT_EQ(escaping_rays(mesh), 0);
  }

  // Both checks notice a face that has moved on its own.
  OwnedMesh cracked = meshes[3];
  for (std::size_t v = 0; v < 81; ++v) cracked.positions[v].z -= 0.02f;
  EXPECT_EQ(open_edges(cracked), 64);
  EXPECT_GT(escaping_rays(cracked), 0);
}

TEST(EdgeSplitting, HalvesLongestEdgesInTheParentsUnits) {
  // The halves of a right isosceles triangle are like it, so k rounds leave 2^k with a long side of 2^((1 - k) / 2).
  const auto triangles = [](float edge_length, double scale) {
    return refined(unit_quad(), {}, Displacement{.edge_length = edge_length}, {}, Transform::scale({scale, scale, 1}))
               .indices.size() /
           3;
  };
  EXPECT_EQ(triangles(1.5f, 1), 2u);
  EXPECT_EQ(triangles(1.1f, 1), 4u);
  EXPECT_EQ(triangles(1, 1), 8u);
  EXPECT_EQ(triangles(1.1f, 8), 256u);
}

TEST(EdgeSplitting, MeetsTheLengthAndItsEstimate) {
  const OwnedMesh sliver{{{0, 0, 0}, {9, 0, 0}, {9, 0.01f, 0}}, {0, 1, 2}};
  for (const OwnedMesh& coarse : {tower().triangles(), sliver, subdivide(tower().cage(), {})}) {
    const OwnedMesh mesh = refined(coarse, {}, Displacement{.edge_length = 0.06f});
    float longest = 0;
    for (std::size_t c = 0; c < mesh.indices.size(); ++c)
      longest = std::max(
          longest, length(mesh.positions[mesh.indices[c]] - mesh.positions[mesh.indices[c - c % 3 + (c + 1) % 3]]));
    EXPECT_LE(longest, 0.06f);
    EXPECT_NEAR(3 * triangles_after_splitting(coarse.view(), {}, 0.06f) / static_cast<double>(mesh.indices.size()), 1,
                0.1);
  }
}

TEST(EdgeSplitting, StopsAtThePrecisionOfFloatsAndSkipsWhatIsNotFinite) {
  OwnedMesh far{{{1e8f, 0, 0}, {1e8f + 512, 0, 0}, {1e8f, 512, 0}, {NAN, 0, 0}, {INFINITY, 0, 0}},
                {0, 1, 2, 0, 1, 3, 0, 4, 2}};
  EXPECT_EQ(refined(far, {}, Displacement{.edge_length = 1e-3f}).indices.size() / 3, 64 + 2u);
}

}  // namespace
}  // namespace motu::testing
