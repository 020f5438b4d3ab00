#include "import/ply/ply.h"

#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "import/import_fixture.h"

namespace motu::testing {
namespace {

using Ply = ImportTest;
const std::string formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};

/// A triangle, a quad, a line and a pentagon, in awkward types and among properties that mean nothing to us.
std::string sample(const std::string& format, const std::string& eol = "\n") {
  std::string bytes;
  for (const std::string& line : std::vector<std::string>{
           "ply", "format " + format + " 1.0", "comment it's \"quoted", "element vertex 5", "property double x",
           "property uchar red", "property float32 y", "property short z", "property char nx", "property char ny",
           "property char nz", "property float s", "property float t", "element edge 1",
           "property list ushort double weights", "element face 4", "property list uint8 uint vertex_indices",
           "property int face_indices", "end_header"})
    bytes += line + eol;
  const auto put_one = [&]<class T>(T value) {
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if ((format == "binary_big_endian") != (std::endian::native == std::endian::big)) std::ranges::reverse(raw);
    bytes += format == "ascii" ? std::to_string(value) + " " : std::string(raw.begin(), raw.end());
  };
  const auto put = [&](auto... values) {
    (put_one(values), ...);
    if (format == "ascii") bytes += eol;
  };
  using U8 = std::uint8_t;
  using I8 = std::int8_t;
  for (const Vec2f p : {Vec2f{0, 0}, {2, 0}, {2, 2}, {1, 3}, {0, 2}})
    put(double{p.x}, U8{200}, p.y, std::int16_t{-300}, I8{0}, I8{0}, I8{-1}, p.x / 2, p.y / 2);
  put(std::uint16_t{2}, 0.5, 0.25);
  put(U8{3}, 2, 3, 4, 10);
  put(U8{4}, 0, 1, 2, 4, 11);
  put(U8{2}, 0, 1, 12);
  put(U8{5}, 0, 1, 2, 3, 4, 13);
  return bytes;
}

TEST_F(Ply, EveryEncodingGivesTheSameMesh) {
  for (const std::string& format : formats) {
    for (const auto& path : {folder.write("a.ply", sample(format)), folder.write("crlf.ply", sample(format, "\r\n")),
                             write_gzip("a.ply.gz", sample(format))}) {
      SCOPED_TRACE(format + " " + path.string());
      const TriangleMesh mesh = read_ply(path);
      EXPECT_EQ(mesh.positions.at(3), (Vec3f{1, 3, -300}));
      EXPECT_EQ(mesh.normals.at(4), (Vec3f{0, 0, -1}));
      EXPECT_EQ(mesh.uvs.at(3), (Vec2f{0.5f, 1.5f}));
      EXPECT_EQ(mesh.indices, (Indices{2, 3, 4, 0, 1, 2, 0, 2, 4, 0, 1, 2, 0, 2, 3, 0, 3, 4}));
      EXPECT_EQ(mesh.face_ids, (Indices{10, 11, 11, 13, 13, 13}));
      EXPECT_EQ(mesh.quads, Indices{1});
    }
  }
}

TEST_F(Ply, ErrorsNameTheSceneAndThePlaceInTheFile) {
  const auto error_with = [&](const std::string& format, const std::string& from, const std::string& to) {
    std::string bytes = sample(format);
    folder.write("a.ply", bytes.replace(bytes.find(from), from.size(), to));
    return error_of(v4(R"(Shape "plymesh" "string filename" "a.ply")"));
  };
  EXPECT_THAT(error_with("ascii", "3 2 3 4", "3 2 3 5"),
              ::testing::ContainsRegex("scene.pbrt:2: .*a.ply:26: a vertex index is 5"));
  EXPECT_THAT(error_with("ascii", "face 4", "face 3"), HasSubstr("no more data"));
  EXPECT_THAT(error_with("ascii", "double x", "double w"), HasSubstr("no positions"));
  EXPECT_THAT(error_with("ascii", "double x", "quad x"), HasSubstr("a.ply:5: the type is \"quad\""));
  EXPECT_THAT(error_with(formats[1], "vertex 5", "vertex 2000000000"),
              ::testing::ContainsRegex("byte [0-9]+: the file ends"));
}

TEST_F(Ply, TruncatedFilesAreRefusedAndDamagedOnesStayInBounds) {
  std::mt19937 random(2);
  for (const std::string& format : formats) {
    const std::string whole = sample(format);
    for (std::size_t size = 0; size < whole.size() - (format == "ascii" ? 3 : 0); ++size)
      EXPECT_THROW(read_ply(rewrite("a.ply", whole.substr(0, size))), Error) << format << " " << size;
    int refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
      std::string bytes = whole;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      try {
        RecordingSink().add_mesh(ObjectId::world, read_ply(rewrite("a.ply", bytes)).view(), {}, {});
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 100);
    EXPECT_LT(refused, 490);
  }
}

}  // namespace
}  // namespace motu::testing
