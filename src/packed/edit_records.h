// What edits lay over a packed block, which they never write.
#pragma once
#include <cstdint>

#include "motu/vector.h"

namespace motu {

/// Says quickly that most numbers are not in a set.
struct BitFilter {
  const std::uint64_t* words = nullptr;  ///< Null if the set is empty.
  std::uint32_t mask = 0;                ///< The bits, a power of two, less one.

  MOTU_FN bool may_have(std::uint32_t number) const {
    return words && (words[(number & mask) / 64] >> number % 64 & 1);
  }
};

/// Belongs to an instance that edits have put in the world's tree. That stands for an added instance or shape, or for
/// an imported one, at any depth, that has changed and is hidden where it was.
struct EditRecord {
  static constexpr std::uint32_t every_shape = ~0u;

  std::uint64_t id;           ///< In the expanded hierarchy.
  std::uint32_t first_shape;  ///< Added to the ids of the shapes in it: those of a new object count from 0.
  std::uint32_t only_shape;   ///< If it stands for one moved shape, whose leaves it shares with others.
  std::uint32_t lit_by;       ///< If it `relinks`.
  std::uint32_t light_link;   ///< Its `LightLinkRecord::instance`, if anything in it emits.
};

/// An imported instance that rays pass by.
struct HiddenInstance {
  std::uint64_t id;     ///< In the expanded hierarchy.
  std::uint32_t index;  ///< Among its parent's instances.
};

/// Replaces its namesakes in a `Shape`.
struct ShapePatch {
  std::uint32_t id;
  std::int32_t material, emitter, first_light, color_texture, alpha_texture;
  std::uint32_t lit_by;
  std::uint8_t visibility;
  bool see_through;
  bool moved;  ///< Rays see it only as the `only_shape` of an instance.
  bool hollow;
  std::uint16_t front_medium, back_medium;
};

/// All empty in a scene without edits.
struct EditView {
  const HiddenInstance* hidden = nullptr;  ///< In the order of their ids, as are the patches.
  std::uint32_t hidden_count = 0;
  BitFilter hidden_indices;

  const ShapePatch* patches = nullptr;
  std::uint32_t patch_count = 0;
  BitFilter patched_shapes;
  BitFilter filtered_objects;  ///< Those whose leaves may be wrong in saying that they stop every ray.
  /// For each material, if some has come to pass shadows.
  const std::uint8_t* passes_shadows = nullptr;

  MOTU_FN bool changes_shapes() const { return patch_count > 0 || passes_shadows; }
  MOTU_FN bool hides(std::uint64_t instance) const { return find(hidden, hidden_count, instance) != nullptr; }
  MOTU_FN const ShapePatch* patch_of(std::uint32_t shape) const {
    return patched_shapes.may_have(shape) ? find(patches, patch_count, shape) : nullptr;
  }

 private:
  template <class Record, class Id>
  MOTU_FN static const Record* find(const Record* records, std::uint32_t count, Id id) {
    if (count == 0) return nullptr;
    for (; count > 1; count -= count / 2) {
      if (records[count / 2].id <= id) records += count / 2;
    }
    return records->id == id ? records : nullptr;
  }
};

}  // namespace motu
