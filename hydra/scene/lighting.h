#pragma once
#include <array>

#include "hydra/scene/journal.h"
#include "hydra/scene/workshop.h"

namespace motu::hydra {

/// What Hydra last said of the lights, and the channels that their links take.
class LightList {
 public:
  struct Entry {
    HdSceneDelegate* delegate;
    TfToken type;  ///< Empty for a gprim that is a light.
    TfToken lit, shadowing;
    usd::LightLinks links;
  };

  /// Takes in lights that have come, gone or changed. Returns whether prims' categories may have changed.
  bool read(const Notes& notes);
  /// Gives out the channels again. `is_used` says whether any prim is in a category.
  void link(const std::function<bool(const TfToken&)>& is_used, Diagnostics& findings);

  const std::map<SdfPath, Entry>& entries() const { return entries_; }
  bool has_links() const;
  bool has_backdrop() const { return has_backdrop_; }
  LightChannels lit_by(const Categories& own, const Categories& inherited) const;

 private:
  std::map<SdfPath, Entry> entries_;
  usd::LinkChannels channels_;
  bool has_backdrop_ = false;
};

/// The lights of one scene, other than lamps.
class Lighting {
 public:
  /// `list` must outlive it.
  explicit Lighting(const LightList& list) : list_(list) {}

  /// Adds, changes or removes the light at `body`'s path. One that is a shape is left in `body`, to be packed as any.
  void revise(Body& body, const usd::Shutter& shutter, bool shows_domes, Workshop& shop);
  /// Changes the appearance of a gprim that is a light.
  void make_emit(Body& body, const usd::Shutter& shutter, const Transform& parent_from_body, Appearance& appearance,
                 Workshop& shop);
  MaterialId black(Workshop& shop);

  /// They follow the camera. With none they go out.
  void set_default_lights(const std::optional<Transform>& world_from_camera, Workshop& shop);
  bool camera_sees_a_dome() const;

 private:
  struct Placed {
    LightId id;
    Light light;
  };

  void place(const SdfPath& path, const Light* light, Workshop& shop);

  const LightList& list_;
  usd::LightTranslator translator_;
  std::map<SdfPath, Placed> placed_;
  std::optional<MaterialId> black_;
  std::optional<Transform> default_lights_at_;
};

}  // namespace motu::hydra
