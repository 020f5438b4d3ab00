#pragma once
#include <pxr/imaging/hd/sceneIndex.h>

namespace motu::hydra {

/// Hydra's own filters. They turn skinning and velocities into samples of points, NURBS and tetrahedra into meshes and
/// curves, and link collections into categories.
pxr::HdSceneIndexBaseRefPtr append_filters(pxr::HdSceneIndexBaseRefPtr scene);

}  // namespace motu::hydra
