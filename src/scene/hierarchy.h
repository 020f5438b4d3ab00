#pragma once
#include "motu/diagnostics.h"
#include "motu/scene.h"
#include "scene/draft.h"

namespace motu {

/// Walks the objects that the world shows, and those that are kept. Drops instances that are empty or out of range, and
/// sets each object's bounds, counts and `uses`, and the summary's counts. Returns the objects but for foreign ones,
/// children before their parents, and the world last.
/// Throws `Error` if objects contain each other or nest too deeply.
std::vector<std::uint32_t> resolve_hierarchy(Drafts& drafts, Diagnostics& diagnostics, SceneSummary& summary);

/// Sets the `id_stride`, `id_count` and `numbered_instances` of objects, given children first.
void number_instances(Drafts& drafts, std::span<const std::uint32_t> order);

}  // namespace motu
