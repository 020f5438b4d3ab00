#pragma once
#include "scene/stand_ins/pieces.h"

namespace motu::stand_in {

/// A tree over some pieces, as they have grown, until it has a place in the block.
class WrittenPieces {
 public:
  /// There must be one or more. Those that have grown are moved into `box`, where they fit: rays come only through
  /// that.
  WrittenPieces(std::span<const Piece> pieces, const Box& box, const Shape* shapes);

  std::size_t lines() const { return lines_.size(); }
  int stack_depth() const { return stack_depth_; }
  /// How far those that did not fit reach out of the box.
  float overhang() const { return overhang_; }

  /// Its root is at `line` of the object that the pieces are of.
  void copy_to(std::byte* object, std::uint32_t line) const;

 private:
  struct alignas(line_bytes) Line {
    std::byte bytes[line_bytes];
  };

  std::vector<Line> lines_;
  int stack_depth_ = 0;
  float overhang_ = 0;
};

}  // namespace motu::stand_in
