#pragma once
#include "scene/draft.h"
#include "shading/lights/light_store.h"

namespace motu {

/// The objects in which something emits, children first, and the instances that lead from one to another.
class LitObjects {
 public:
  /// The parent in the hierarchy of the object with that id.
  using ParentOf = std::function<std::int32_t(std::uint32_t object)>;

  void add_object(std::uint32_t id, LightStore::Range own) { objects_.push_back({id, own}); }
  /// To the last object. `keys` lead from the stored coordinates of `content` to its own.
  void add_instance(const LightHierarchy::Link& link, std::uint32_t content, std::span<const Transform> keys);
  std::int32_t size() const { return static_cast<std::int32_t>(objects_.size()); }

  /// Makes each a parent in `hierarchy`, in turn, and its lights an object of `lights`, where they now count from
  /// `first_light`. `foreign` is asked for the objects that are not among these. Returns the first parent.
  std::int32_t add_to(LightHierarchy& hierarchy, LightStore& lights, std::int32_t first_light,
                      const ParentOf& foreign) const;

 private:
  struct Object {
    std::uint32_t id;
    LightStore::Range own;
    std::size_t instances = 0;
  };
  struct Child {
    LightHierarchy::Link link;
    std::uint32_t content, keys;
  };

  std::vector<Object> objects_;
  std::vector<Child> children_;
  std::vector<Transform> keys_;
};

/// Makes lights of the emitting shapes, tells the shapes so, and finishes the scene's lights. `order` has children
/// first, local frames included. The objects are baked, so that a shadow ray stops short of the very surface that rays
/// hit.
void add_area_lights(Drafts& drafts, std::span<const std::uint32_t> order, LightStore& lights,
                     const TextureTable& textures, Diagnostics& diagnostics);

/// The same for an assembly, whose world is an object like any other, and whose `lights` stay unfinished. Throws
/// `Error` if there are more than can be sampled.
LitObjects list_area_lights(Drafts& drafts, std::span<const std::uint32_t> order, LightStore& lights);

}  // namespace motu
