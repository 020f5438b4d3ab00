// The stages that trace rays, compiled apart from shading because they must not fuse products.
#pragma once
#include "bvh/tracer.h"
#include "kernels/module.h"
#include "kernels/path.h"

namespace motu::inline MOTU_TARGET {

/// Rays in the rows of a `PathQueue` or a `ShadowQueue`.
struct QueuedRays {
  Columns<Position> origin;
  Columns<Vec3> direction;
  const float* time;             ///< May be null.
  const float* limit;            ///< Null for paths that have no far plane.
  const std::uint32_t* history;  ///< Null for shadows.
  /// Null unless shapes without shadows are veils: then a shadow ray that has something to gain looks for them too.
  const float* veil_gain;
  const std::uint32_t* not_cast_by = nullptr;  ///< Of shadows; may be null.
  const std::uint32_t* marks = history;        ///< Those of its path; may be null.

  static QueuedRays of(const PathQueue& paths) {
    return {paths.origin,
            paths.direction,
            paths.time.data,
            paths.reach.data,
            reinterpret_cast<const std::uint32_t*>(paths.state.column(offsetof(PathState, history) / sizeof(Int))),
            nullptr};
  }
  static QueuedRays of(const ShadowQueue& shadows, const SceneView& scene) {
    return {shadows.origin,
            shadows.direction,
            shadows.time.data,
            shadows.distance.data,
            nullptr,
            scene.has_shadowless_shapes ? shadows.veil_gain.data : nullptr,
            reinterpret_cast<const std::uint32_t*>(shadows.not_cast_by.data),
            reinterpret_cast<const std::uint32_t*>(shadows.history.data)};
  }

  std::uint8_t kind(int row) const {
    if (history) return history[row] & PathState::depth_bits ? ray_kind::bounce : ray_kind::camera;
    if (not_cast_by && not_cast_by[row]) return ray_kind::shadow | Tracer::linked_shadow;
    return veil_gain && veil_gain[row] > 1 ? ray_kind::shadow | ray_kind::bounce : ray_kind::shadow;
  }
};

// These return false if `Tracer::keep_going` ended them.
/// Entry i of `hits` is for `rows[i]`, or for row i if there are none. It goes on past `after[rows[i]]`, if there are
/// any.
bool find_hits(Tracer& tracer, const QueuedRays& rays, int count, const std::int32_t* rows, const Hit* after,
               Hit* hits);
bool find_obstacles(Tracer& tracer, const QueuedRays& rays, int count, Obstacle* obstacles);

/// For a loop that is about to read hit `i`: fetches the leaves of later hits, and the attributes of nearer ones.
inline void prefetch_hits(const Hit* hits, int i, int count) {
  constexpr int ahead = 8;
  if (i + 2 * ahead < count) {
    const Hit& hit = hits[i + 2 * ahead];
    __builtin_prefetch(hit.leaf);
    __builtin_prefetch(hit.path[0]);
  }
  if (i + ahead < count && hits[i + ahead].leaf && hits[i + ahead].form == Hit::Form::triangle) {
    const Hit& hit = hits[i + ahead];
    __builtin_prefetch(&hit.quads().attribute(hit.object, 0));
    __builtin_prefetch(&hit.quads().attribute(hit.object, hit.quads().attribute_words() - 1));
  }
}

std::unique_ptr<RayTracer> make_ray_tracer(const GeometryView& geometry);

}  // namespace motu::inline MOTU_TARGET
