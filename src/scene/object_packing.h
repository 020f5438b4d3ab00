#pragma once
#include <span>

#include "motu/scene.h"
#include "scene/block.h"
#include "scene/draft.h"

namespace motu {

/// Builds the trees of baked objects, given children first, and writes them to `block`. Sets each one's `packed`
/// and frees its geometry. The block's bytes do not depend on the number of threads.
void pack_objects(Drafts& drafts, std::span<const std::uint32_t> order, Block& block, SceneSummary::Bytes& bytes);

}  // namespace motu
