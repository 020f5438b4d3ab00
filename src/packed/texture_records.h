// Textures as kernels read them.
#pragma once
#include <cstdint>

#include "motu/textures.h"

namespace motu {

/// One step of a texture graph's program. It reads its operands a, b, c and d from slots, and writes a colour to one.
struct TextureStep {
  enum class Op : std::uint8_t {
    constant,  ///< `value`.
    solid,     ///< The pattern of `space`.
    facing,    ///< The size of the cosine between the normal and `value`.
    // These read uvs: the shape's, or the projection of `space` if there is one.
    image,     ///< A lookup in the image or Ptex file `texture`.
    udim,      ///< A lookup in one of the tiles of `texture`, or else `value`.
    parity,    ///< 0 or 1, for the square of the checker `texture`.
    dots,      ///< 1 in the dots of `texture`, and 0 between them.
    bilinear,  ///< The blend of the corners a, b, c and d.
    product,   ///< a * b.
    mix,       ///< a blended with b by c.
    matrix,    ///< The matrix with the columns b, c and d, times a, plus `value`.
    // Each gives what its namesake in `MathTexture` does.
    sum,
    quotient,
    power,
    minimum,
    maximum,
    threshold,
  };
  static constexpr int max_steps = 1024, max_nesting = 256, max_slots = 64, max_operands = 4;

  Op op;
  std::int32_t texture;
  Rgb value;
  std::int32_t space = -1;  ///< In `spaces`.
  bool exact = false;       ///< Of a lookup: it must have no noise, because what follows is not linear in it.
  std::uint8_t result = 0, operands[max_operands] = {};

  MOTU_FN bool looks_up() const { return op == Op::image || op == Op::udim; }
};

/// A `SolidTexture` or a `ProjectedTexture`. A world position p is `linear * (p - coarse - fine) + offset` in it.
struct TextureSpace {
  Matrix3<float> linear;
  Vec3f coarse, fine, offset;
  ProjectedTexture::Kind projection;
  SolidTexture::Kind pattern;
  std::int32_t octaves;
  float roughness, variation, blur;
};

/// What few images need, beyond a scale and an offset, to find their place.
struct ImagePlacement {
  static constexpr std::uint32_t mirror_u = 1, mirror_v = 2, faces = 4, face_corners = 8, octahedral = 16;

  std::uint32_t flags;
  Vec2f shear;
  std::int32_t log_faces_across;
};

/// A `TextureId` indexes these.
struct TextureRecord {
  /// `flags` has these in its low bits, and then four numbers.
  static constexpr std::uint32_t graph = 1;  ///< It has steps, and no texels of its own.
  static constexpr std::uint32_t ptex = 2, triangles = 4;
  static constexpr std::uint32_t placed = triangles;             ///< Of all but Ptex: it has a `placement`.
  static constexpr std::uint32_t repeat = 8, black_border = 16;  ///< Along u.
  static constexpr std::uint32_t repeat_v = 32, black_border_v = 64;
  static constexpr std::uint32_t solid = repeat_v;  ///< Of a graph: it reads positions or normals.
  static constexpr std::uint32_t nearest = 128, invert = 256;
  static constexpr std::uint32_t average = 512, luminance = 1024;
  static constexpr std::uint32_t exact = 2048;  ///< Its values get clamped, so one random texel would be wrong.
  static constexpr std::uint32_t usual = 4096;  ///< `scale` is 1 and `first_decode` is 0, so neither need be read.
  static constexpr int number_bits = 5;
  static constexpr int component_bytes_shift = 13;  ///< 1 or 2 for codes to decode; 4 for linear floats.
  static constexpr int texel_bytes_shift = 18;      ///< Equal to a component's if the texels are grey.
  static constexpr int last_level_shift = 23, log_tile_size_shift = 28;  ///< Of an image.

  std::uint32_t flags;
  float scale;
  /// Of an image, (width - 1) | (height - 1) << 16; each level halves them, rounding down. Of Ptex, the faces.
  std::uint32_t extent;
  std::int32_t first_root;    ///< In `TilePoolView::roots`.
  std::int32_t first_decode;  ///< In `decode`.

  Vec2f uv_scale, uv_offset;
  std::int32_t first_level;  ///< In `level_starts`; of a set of UDIM tiles, in `udim_tiles`.
  std::int32_t placement;    ///< In `placements`.

  std::int32_t first_step, step_count;
};

/// A Ptex face in the pool: one line, of which these are the words.
struct FaceRecord {
  static constexpr int words = 16;
  static constexpr int log_per_block = 6;  ///< Each of a file's roots refers to a block of this many records.
  static constexpr int log_tile_size = 7;

  /// Log2 of the width and of the height in 4 bits each, `PtexFace::neighbour_edges`, a bit for each edge that has a
  /// neighbour, and flags.
  static constexpr int shape = 0;
  static constexpr int edges_shift = 8, neighbours_shift = 16;
  static constexpr std::uint32_t constant = 1 << 20, constant_around = 1 << 21, subface = 1 << 22;
  static constexpr std::uint32_t irregular = 1 << 23;  ///< Some corner's byte is not 1.

  /// A byte for each corner. On a quad, the number of faces round it other than this one and its two neighbours; or, in
  /// the middle of a larger face's edge, 1 and the edge that leads there. On a triangle, how many other faces lie round
  /// it through the edge that starts there (low 4 bits), and how many through the edge that ends there.
  static constexpr int corners = 1;
  static constexpr int tee_after = 64, tee_before = 128;

  static constexpr int neighbours = 2;  ///< Four face ids, or -1.
  static constexpr int mean = 6;        ///< A texel.
  /// A reference to the references to every tile of every size, but for these:
  static constexpr int tiles = 9;
  /// Word `tiles + n` refers straight to the face's image with each side cut down to at most 2^n.
  static constexpr int direct_levels = 6;
};

/// A ring of blocks, which refer to each other by their positions: counts of 64-byte lines that go on rising as the
/// ring is overwritten. A reference is 0 until its block is loaded, and goes stale by itself.
struct alignas(64) TilePoolView {
  const std::uint32_t* words = nullptr;
  const std::uint32_t* roots = nullptr;  ///< The references that lie outside the ring.
  std::uint32_t line_mask = 0;           ///< Turns a position into a line of `words`.
  /// Blocks from here to `line_mask` lines later are whole. It moves on before any of them is overwritten.
  std::uint32_t oldest = 1;
};

/// What a lookup did not find in the pool: a word of a face's record, or else a texel.
struct TextureMiss {
  std::int32_t texture, face;
  std::int32_t record_word;  ///< -1 for a texel.
  /// An image's level is in the first. For a face, log2 of the width and height wanted; both 0 for its mean.
  std::int32_t level_x, level_y;
  std::int32_t x, y;
};

struct TextureTable {
  const TextureRecord* records = nullptr;
  std::int32_t count = 0;
  const TextureStep* steps = nullptr;
  /// An image's root refers to the references to its tiles: level by level from these, in rows from the top.
  const std::int32_t* level_starts = nullptr;
  const float* decode = nullptr;  ///< The linear value of each 8-bit or 16-bit code.
  const TilePoolView* pool = nullptr;

  /// Host code, which waits for the data, keeps its block in the pool, and writes the word or the texel to `words`.
  void (*load)(const void* loader, const TextureMiss& miss, std::uint32_t* words) = nullptr;
  const void* loader = nullptr;

  const ImagePlacement* placements = nullptr;
  const std::int32_t* udim_tiles = nullptr;  ///< For each set, its number of squares, then each one's texture, or -1.
  const TextureSpace* spaces = nullptr;
  bool has_solids = false;  ///< Some texture reads positions or normals.
};

}  // namespace motu
