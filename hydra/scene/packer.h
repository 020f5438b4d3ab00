#pragma once
#include "hydra/scene/closet.h"
#include "hydra/scene/lighting.h"

namespace motu::hydra {

/// Puts bodies in a scene and changes them there, through the translations of src/usd. It lasts for one version.
struct Packer {
  Workshop& shop;
  Closet& closet;
  Lighting& lighting;
  const LightList& lights;
  usd::Shutter shutter;
  bool displaces;
  bool expects_edits;  ///< If not, large instancers are packed for speed alone.

  /// Adds a copy to the body, and gives it an object of its own if `wants_object`, or if it moves.
  /// Call it outside `Workshop::make_object`.
  Copy& prepare(Body& body, Inherited inherited, bool wants_object = false) const;
  /// Gives `Workshop::sink` a copy from `prepare`. What is wrong with it is reported.
  void pack(Body& body, Copy& copy, ObjectId parent) const;
  /// Once what shows the copy has gone.
  void release(Body& body, const Copy& copy) const;

  void add_to_world(Body& body) const;
  void remove_from_world(Body& body) const;

  // These change the shapes that a body has, and return false if it must be packed again instead.
  bool move(Body& body) const;
  bool redress(Body& body) const;
};

}  // namespace motu::hydra
