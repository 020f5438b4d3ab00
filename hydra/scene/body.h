// Gprims and lamps: what Hydra last said of them, and what the scene holds of them.
#pragma once
#include <list>
#include <memory>

#include "hydra/scene/prim_reader.h"
#include "motu/outline.h"

namespace motu::hydra {

/// What instancers hand down to a prototype. The primvars are constant.
struct Inherited {
  Primvars primvars;
  Categories categories;

  friend bool operator==(const Inherited&, const Inherited&) = default;
};

struct Body;
struct WornLook;

/// The shapes that a body has for one look.
struct Part {
  struct Run {
    std::uint32_t first, count;  ///< Of `ShapeId`s.
  };

  const Body* body = nullptr;
  int subset = usd::Wardrobe::whole;
  std::shared_ptr<WornLook> look;  ///< Null for a lamp.
  Appearance appearance;           ///< As the scene has it, without its texts.
  usd::LookNeeds needs;
  std::uint64_t look_revision = 0;
  std::shared_ptr<const usd::AuthoredFaces> faces;  ///< Of a mesh.
  bool has_surface = true;                          ///< It was packed with some ray to see it.
  std::vector<Run> shapes;
};

/// A body as it is packed in one object.
struct Copy {
  Inherited inherited;
  Transform packed_at;  ///< Parent from body.
  std::list<Part> parts;
  bool is_in_world = false;  ///< Its shapes are the world's own.
  /// If it has an object of its own, which moves it.
  std::optional<ObjectId> object;
};

/// What has changed about a body, by what it costs.
struct Outdated {
  bool place = false;  ///< An instance or a shape moves.
  bool dress = false;  ///< Shapes get another material, visibility or light links.
  bool shape = false;  ///< It is packed again.
};

/// A gprim, or a light that is a shape. It outlives a prim that the host removes and adds again.
struct Body {
  SdfPath path;
  HdSceneDelegate* delegate = nullptr;  ///< Null once the prim is gone.
  TfToken type;                         ///< Empty for a lamp.
  int prim_id = -1;
  HdDirtyBits unread = 0;  ///< What is not shown is not read.

  bool is_in_scope = false, is_visible = false;
  Geometry geometry;
  std::string fault;        ///< Why there is no geometry.
  SdfPathVector materials;  ///< That of the whole, then each subset's.
  int refine_level = 0;
  bool is_double_sided = false, is_light = false;
  std::vector<Transform> keys;  ///< Into the world, or into its instancer's prototype.
  SdfPath instancer;
  Categories categories;
  // What the translations have asked for, so that a change of anything else costs nothing.
  Primvars shape_primvars, look_primvars;
  std::map<TfToken, VtValue> light_parameters;

  Outdated outdated;
  std::uint64_t revision = 0;  ///< Changes whenever it must be packed again.
  SdfPath packed_instancer;
  std::list<Copy> copies;  ///< One for the world, or one for each thing that it inherits.

  bool is_shown() const { return delegate && is_in_scope && is_visible; }
};

/// Under this name, `Body::shape_primvars` has `PrimReader::any_uv_set`.
inline const TfToken any_uv_set_name;

/// Reads what is `unread` of a gprim, and marks what that outdates. `has_links` says whether categories matter.
void read_body(Body& body, const usd::Shutter& shutter, bool has_links);

}  // namespace motu::hydra
