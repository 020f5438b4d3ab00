#pragma once
#include <unordered_map>

#include "packed/curve_records.h"
#include "scene/stand_ins/components.h"

namespace motu::stand_in {

/// The role of each object's instances, by the object's first line.
using ObjectRoles = std::unordered_map<std::uint32_t, Piece::Role>;

/// Turns one object's leaves into pieces. Any thread may call it.
class LeafReader {
 public:
  /// `roles` has the objects that this one shows.
  LeafReader(const std::byte* object, Ref root, const ObjectRoles& roles);

  /// Appends to `pieces`, and returns the bytes that the leaf takes.
  std::size_t read(Ref leaf, const Box& box, Pieces& pieces) const;
  /// For the object's instances, unless it has something exact.
  Piece::Role role() const;
  const Shape* shapes() const { return shapes_; }

 private:
  std::size_t read_quads(Ref ref, const Box& box, Pieces& pieces) const;
  std::size_t read_curves(const CurveLeaf& leaf, Pieces& pieces) const;

  const std::byte* object_;
  Ref root_;
  const Shape* shapes_;
  const ObjectRoles& roles_;
  Components components_;
};

}  // namespace motu::stand_in
