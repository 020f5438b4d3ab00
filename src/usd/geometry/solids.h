#pragma once
#include "usd/geometry/gprims.h"

namespace motu::usd {

/// Of any but a sphere. It is Hydra's own, more finely cut, so a cube's or a plane's primvars mean the same.
MeshData mesh_of(const SolidData& solid);

}  // namespace motu::usd
