#pragma once
#include "motu/refine.h"
#include "motu/scene.h"

namespace motu::fuzz {

/// Refines and packs what `import(sink, diagnostics)` gives, as loading does, on a machine with little memory.
template <class Import>
void build_scene(const Import& import) {
  constexpr std::uint64_t memory = 4 << 20;
  Diagnostics diagnostics;
  SceneBuilder builder(diagnostics, {.memory = 16 * memory});
  Refiner refiner(builder, diagnostics, {.memory = memory});
  import(refiner, diagnostics);
  refiner.finish();
  builder.finish();
}

}  // namespace motu::fuzz
