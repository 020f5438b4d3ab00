#include "hydra/scene/body.h"

#include <pxr/imaging/hd/tokens.h>

namespace motu::hydra {
namespace {

/// Returns whether that changed it.
template <class T>
bool revise(T& kept, T now) {
  if (kept == now) return false;
  kept = std::move(now);
  return true;
}

bool revise_primvars(Primvars& asked, const PrimReader& reader) {
  bool differ = false;
  for (auto& [name, primvar] : asked)
    differ |= revise(primvar, name == any_uv_set_name ? reader.any_uv_set() : reader.primvar(name));
  return differ;
}

void read_shape(Body& body, const PrimReader& reader) {
  Outdated& outdated = body.outdated;
  HdSceneDelegate& delegate = *body.delegate;
  SdfPathVector materials;
  Geometry geometry;
  std::string fault;
  try {
    geometry = reader.geometry(body.type, materials);
  } catch (const Error& error) {
    fault = error.what();
  }
  outdated.shape |= revise(body.fault, std::move(fault));
  if (!is_same(geometry, body.geometry)) {
    body.geometry = std::move(geometry);
    outdated.shape = true;
  }
  outdated.dress |= revise(body.materials, std::move(materials));
  outdated.dress |= revise_primvars(body.look_primvars, reader);
  outdated.shape |= revise_primvars(body.shape_primvars, reader);
  outdated.shape |= revise(body.is_double_sided, delegate.GetDoubleSided(body.path));
  outdated.shape |= revise(body.is_light, reader.light_parameter(HdTokens->isLight).GetWithDefault(false));
  for (auto& [name, value] : body.light_parameters) outdated.dress |= revise(value, reader.light_parameter(name));
  body.refine_level = delegate.GetDisplayStyle(body.path).refineLevel;
}

}  // namespace

void read_body(Body& body, const usd::Shutter& shutter, bool has_links) {
  using Tracker = HdChangeTracker;
  constexpr HdDirtyBits beside_shape = Tracker::DirtyTransform | Tracker::DirtyVisibility | Tracker::DirtyExtent |
                                       Tracker::DirtyPrimID | Tracker::DirtyInstancer | Tracker::DirtyInstanceIndex |
                                       Tracker::DirtyCategories | Tracker::DirtyRenderTag | Tracker::DirtyRepr |
                                       Tracker::InitRepr | Tracker::Varying | Tracker::DirtyCullStyle;
  HdSceneDelegate& delegate = *body.delegate;
  Outdated& outdated = body.outdated;
  if (body.unread & Tracker::DirtyVisibility) outdated.dress |= revise(body.is_visible, delegate.GetVisible(body.path));
  if (!body.is_visible) return;

  const HdDirtyBits dirty = std::exchange(body.unread, 0);
  const PrimReader reader(delegate, body.path, shutter);
  if (dirty & Tracker::AllSceneDirtyBits & ~beside_shape) read_shape(body, reader);
  if (dirty & Tracker::DirtyTransform) outdated.place |= revise(body.keys, reader.transform_keys());
  if (dirty & Tracker::DirtyInstancer) outdated.shape |= revise(body.instancer, delegate.GetInstancerId(body.path));
  if (dirty & Tracker::DirtyCategories)
    outdated.dress |= revise(body.categories, has_links ? joined({}, delegate.GetCategories(body.path)) : Categories());
}

}  // namespace motu::hydra
