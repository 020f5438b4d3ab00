// Where a bake's texels lie on the scene's surfaces.
#pragma once
#include <memory>

#include "motu/image.h"
#include "packed/hit.h"

namespace motu {

/// One thread's way from texels to hits.
class TexelFinder {
 public:
  virtual ~TexelFinder() = default;
  /// Turns to these texels, which the other calls number in rows from the top. Returns whether any is on a surface.
  virtual bool turn_to(const PixelBox& texels) = 0;
  virtual bool is_covered(int texel) const = 0;
  /// Takes the unit square evenly to the covered part of a texel, and returns the texel's width there in world units.
  virtual float find(int texel, Vec2f u, Hit& hit) const = 0;
};

/// Whether other geometry encloses a texel, as the foot of a wall does those of the floor.
enum class Burial : std::uint8_t { unknown, open, partly, wholly };

/// Any thread may call it.
class TexelMap {
 public:
  virtual ~TexelMap() = default;
  virtual std::unique_ptr<TexelFinder> make_finder() const = 0;
  /// Remembers what tracers have found out, which is the same whichever does.
  virtual Burial burial(int x, int y) const = 0;
  virtual void set_burial(int x, int y, Burial burial) = 0;
};

}  // namespace motu
