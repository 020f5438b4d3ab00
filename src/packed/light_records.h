#pragma once
#include <cstdint>

#include "motu/vector.h"
#include "motu/visibility.h"

namespace motu {

/// Each group gets its own shadow ray, so that a sun never competes with a lamp for samples.
enum class LightGroup : std::uint8_t { distant, environment, local };
constexpr int light_group_count = 3;

/// A light's `Visibility` and more, as bits.
enum LightRule : std::uint8_t {
  shows_to_camera = 1,
  shows_in_mirrors = 2,
  casts_shadows = 4,
  /// Whatever stops a bounce ray shades it fully. Otherwise it is left to light samples, once a path has scattered.
  has_true_shadows = 8,
  is_ghost = 16,   ///< Of an emitter.
  is_shaped = 32,  ///< Likewise.
};

constexpr std::int32_t rules_of(const LightControls& controls) {
  const Visibility& visibility = controls.visibility;
  return (visibility.camera ? shows_to_camera : 0) | (visibility.bounce ? shows_in_mirrors : 0) |
         (visibility.shadow ? casts_shadows : 0) |
         (visibility.shadow && controls.shadows == Shadows{} ? has_true_shadows : 0);
}

struct DistantLightRecord {
  Vec3f towards_light;  ///< Unit length.
  Rgb irradiance;
  std::int32_t rules;
  LightChannels channels;
  float versine;  ///< 1 - cosine, of half its width. 0 if its light is parallel.
  float reach;    ///< The sine of that angle, or 2 past a right angle: how far below a horizon its centre may sink.
  Rgb radiance;   ///< If it has a width.
  Shadows shadows;
};

/// A `Shaping`, in the space of its emitter's object.
struct ShapingRecord {
  Matrix3<float> beam_from_parent;
  Vec3f axis;  ///< Unit length.
  float cone_degrees, softness, focus;
  Rgb focus_tint;
  std::int32_t profile;  ///< -1 for none.
  std::int32_t layout;   ///< A `Shaping::Layout`.
};

/// What all the triangles of one emitting shape share.
struct EmitterRecord {
  Rgb radiance;  ///< A point or spot light's intensity.
  std::int32_t rules;
  LightChannels channels;
  std::int32_t two_sided, hittable;
  std::int32_t texture, alpha_texture;  ///< -1 for none.
};

/// A point, a spot, a shape, or the placement of an object that has emitting shapes. Those shapes are in their
/// object's space, and all the rest in the world's.
struct LocalLightRecord {
  enum Flag : std::uint16_t {
    triangle = 1,
    disk = 2,
    sphere = 4,
    spot = 8,
    deforms = 16,        ///< As well as `triangle`.
    ellipsoid = 32,      ///< As well as `sphere`.
    found_by_rays = 64,  ///< Bounce rays can hit it, and get its light.
    emits_front = 128,   ///< A sphere's front is its outside.
    emits_back = 256,
    textured = 512,
    shadowless = 1024,
    reversed = 2048,  ///< If it has one side, that is its back.
  };
  static constexpr int keys_shift = 16;  ///< Where `flags` has the number of keys of a triangle that deforms.

  Vec3f coarse, fine;  ///< Their sum is the point, the first corner, the centre, or the origin of keys or of an object.
  std::int32_t flags;
  std::int32_t emitter;  ///< For a placement, its object's place in `objects`.
  std::int32_t shape;    ///< In `flats`, `triangle_keys`, `spheres`, `spots` or `frames`.
  std::int32_t mapping;  ///< Of a textured triangle.
  std::int32_t node;     ///< Its leaf in the light tree, or -1 if it is never sampled.
  float share;           ///< Of the power of the world, or of its object.
};

/// A triangle or an ellipse.
struct FlatLightRecord {
  Vec3f edge1, edge2;  ///< From the first corner, or from the centre to the rim.
  Vec3f normal;        ///< Found in double: a sliver's float edges would not give it.
  float area;
};

struct TriangleKeyRecord {
  Vec3f a, b, c;
};

/// Texture coordinates; each has a value for each corner of a triangle.
struct LightMappingRecord {
  Vec3f u, v, face_u, face_v;
  std::int32_t face;
};

/// Angles from the axis are held as versines, 1 - cosine, which keep their precision in a narrow beam.
struct SpotLightRecord {
  Matrix3<float> light_from_world;
  float outer;
  float per_fade;  ///< One over the outer versine less the inner.
  std::int32_t fourth_power;
};

/// An ellipsoid is a ball of the same volume, deformed. A true sphere without a texture has identities here.
struct SphereLightRecord {
  float radius;
  float condition;  ///< Bounds how much the two maps magnify rounding errors.
  Matrix3<float> world_from_ball, ball_from_world;
};

/// One step of an object's way out to the world: its motion, if it has any, and then a fixed map. Instances that stand
/// still are composed, so a placement has one frame, and one more for each moving instance around it.
struct LightFrameRecord {
  Matrix3<float> linear;
  Vec3f shift;         ///< Unused in the outermost frame, whose origin is the placement's position.
  std::int32_t outer;  ///< The next frame, or -1.
  std::int32_t first_segment, segment_count;
  /// In a placement's own frame: the `drift` and `blur` of `LightOffset` at the object's origin.
  float drift, blur;
};

/// A `MotionSegment`, with its position counted from the instance's first key.
struct LightSegmentRecord {
  Matrix3<float> linear, stretch;
  Vec3f position, velocity, spin;
};

/// The instances in an object that lead to emitters, in the order of their indices.
struct LightLinks {
  std::int32_t first, count;
};

struct LightLinkRecord {
  std::uint32_t instance;  ///< Among the parent's instances.
  std::int32_t skipped;    ///< How many of the parent's placements come before this one's.
  LightLinks inner;
};

/// A cluster of local lights. Siblings lie side by side, the first at an even index.
struct LightNode {
  Vec3f centre;
  /// Four floats cut to their top 16 bits and rounded up, the first of each pair in the high half: the half sides of
  /// the bounding box, and the lights' intensity in a direction that they face, relative to the tree's power.
  std::uint32_t half_x_y, half_z_power;
  /// A ball that holds the unit normals of all emitting sides: x, y, z and radius from the high byte down, signed,
  /// in 127ths.
  std::uint32_t normals;
  std::int32_t child;   ///< The first child, or for a leaf -1 minus its light.
  std::int32_t parent;  ///< -1 for the roots.
};

/// What only some scenes need to know of a `LightNode`.
struct LightNodeExtra {
  /// A cone about all light that leaves: the top 11 bits of each half of its octahedral axis, and in the five bits
  /// below each, the sine of half its angle in 1023rds.
  std::uint32_t beam;
  LightChannels channels;
};

/// One of a power of two of equally likely bins (Walker 1977).
struct LightBin {
  float threshold;
  std::int32_t below, above;  ///< Lights.
};

/// How to choose among the lights of the world, or of one object.
struct LightObjectRecord {
  std::int32_t root_child;  ///< `LightNode::child` of its tree's root.
  std::int32_t first_bin, bin_bits;
};

struct LightTreeTable {
  static constexpr int max_roots = 16;

  const LightNode* nodes;
  const LightNodeExtra* extras;
  const LightBin* bins;
  const LightObjectRecord* objects;  ///< The world is the first.
  Vec3f anchor;  ///< The world's nodes are relative to this, which keeps a far group of lights sharp.
  /// A cut through the world's tree, which all lanes weigh together without gathers.
  std::int32_t roots[max_roots];
  std::int32_t root_count;
  bool has_beams, has_channels;
};

struct PortalRecord {
  Vec3f coarse, fine;  ///< Their sum is its corner.
  /// The portal's axes have unit length: x and y along its edges, and z outdoors.
  Matrix3<float> world_from_portal, portal_from_world;
  Vec2f size;
  std::int32_t cells;  ///< On a side of its table; 0 if there is no portal.
  /// In `guides`, if the sky has a weight: for each corner of a cell, row by row, the weight of all cells before it
  /// in both directions.
  std::uint64_t sums;
};

struct SkyRecord {
  Matrix3<float> world_from_map, map_from_world;  ///< With a determinant of 1 or -1.
  Rgb scale;
  std::int32_t rules;
  LightChannels channels;
  Shadows shadows;
  std::int32_t width, height;  ///< 0 if it has no map.
  bool equal_area;             ///< Otherwise lat-long.
  /// A texel is one word: the square roots of red, green and blue in 11, 11 and 10 bits, red highest.
  /// Otherwise it is three floats.
  bool compact;
  bool nearest;
  std::uint64_t texels;  ///< In `texels`: rows with a border of one texel, copied from across the seams.

  float weight;  ///< In the choice of a sky to sample. If 0, or with a portal, it lacks the three tables below.
  /// The size of the sampling grid; powers of two.
  std::int32_t columns, rows;
  /// In `floats`: `rows` + 1 cumulative shares for choosing a row, then `columns` + 1 for each row.
  std::uint64_t cdfs;
  /// In `guides`: `rows`, then `columns` for each row. Guide k of n holds the first (low half) and the last (high half)
  /// cell that a number from k / n to (k + 1) / n can fall in.
  std::uint64_t guides;
  std::uint64_t densities;  ///< In `floats`: for each cell, per area of the unit square.

  PortalRecord portal;
};

struct EnvironmentTable {
  const SkyRecord* skies;
  std::int32_t count;
  const std::uint32_t* texels;
  const std::uint32_t* guides;
  const float* floats;
  bool has_portals;
};

struct LightTable {
  const DistantLightRecord* distant;
  std::int32_t distant_count;
  const EmitterRecord* emitters;
  const ShapingRecord* shapings;  ///< One for each emitter, if `has_shaping`.
  const Shadows* shadows;         ///< One for each emitter, if `has_styled_emitters`.
  const LocalLightRecord* local;
  const FlatLightRecord* flats;
  const TriangleKeyRecord* triangle_keys;
  const LightMappingRecord* mappings;
  const SphereLightRecord* spheres;
  const SpotLightRecord* spots;
  const LightFrameRecord* frames;
  const LightSegmentRecord* segments;
  const LightLinkRecord* links;
  LightLinks world_links;
  std::int32_t first_placement;  ///< In `local`, of which they are the end.
  LightTreeTable tree;
  EnvironmentTable sky;
  bool samples[light_group_count];  ///< The group is worth a shadow ray.
  bool has_environment;
  bool has_linking;   ///< Some light has other than the default channels.
  bool has_controls;  ///< Some light is hidden from a kind of ray, or casts no shadows.
  bool has_motion;    ///< Some light moves or deforms.
  bool has_textures;  ///< Some emitter's radiance has a texture.
  bool by_power;      ///< Chooses local lights by their power alone, and not with the tree.
  bool has_shaping, has_ghosts;
  bool has_wide_suns;        ///< Some distant light has a disk, which rays can find.
  bool has_styled_shadows;   ///< Some light has other than the default `Shadows`.
  bool has_styled_emitters;  ///< Some local one has.
  bool has_shadow_linking;

  void note_controls(const LightControls& controls) {
    has_linking |= controls.channels != default_channels;
    has_controls |= controls.visibility != Visibility{};
    has_styled_shadows |= controls.shadows != Shadows{};
    has_shadow_linking |= controls.shadows.not_cast_by != 0;
  }
};

}  // namespace motu
