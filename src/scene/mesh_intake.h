#pragma once
#include "motu/scene_sink.h"
#include "scene/draft.h"

namespace motu {

/// Throws `Error` if the arrays do not belong together.
void check_mesh(const Mesh& mesh);

/// Adds a checked mesh to `object`: welds it, pairs its triangles into quads, and drops the arrays that follow a
/// default pattern. `shape` gives the material, emitter and id. Returns the number of triangles left out because
/// a corner is not finite or out of range; those without area are left out uncounted.
std::uint64_t take_mesh(DraftObject& object, const Mesh& mesh, const Transform& object_from_mesh, Shape shape);

}  // namespace motu
