#include "motu/refine.h"
#include "refine/cage_checks.h"
#include "refine/catmull_clark.h"
#include "refine/memory.h"

namespace motu {

OwnedMesh subdivide(const Cage& cage, const Subdivision& subdivision) {
  if (subdivision.scheme == Subdivision::Scheme::none)
    throw Error("a cage is to be subdivided by no scheme; expected Catmull-Clark, Loop or bilinear");
  check_cage(cage, subdivision);
  const auto bytes = [&](int level) { return MeshSize::subdivided(cage, level).working_bytes(); };
  constexpr double trifle = 16e6;  // Asking the system would take longer than a small cage does.
  if (bytes(subdivision.level) > trifle) {
    const double available = available_memory();
    int fitting = 0;
    while (MeshSize::subdivided(cage, fitting + 1).is_possible() && bytes(fitting + 1) <= available) ++fitting;
    if (fitting < subdivision.level) {
      throw Error(
          "subdivision level {} makes {:.3g} triangles in about {}, with {} available; expected at most level {}",
          subdivision.level, MeshSize::subdivided(cage, subdivision.level).triangles,
          bytes_text(bytes(subdivision.level)), bytes_text(available), fitting);
    }
  }
  PatchCache cache;
  return limit_surface(cage, subdivision, cache);
}

}  // namespace motu
