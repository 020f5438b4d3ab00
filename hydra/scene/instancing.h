// Hydra instances each gprim by itself. Here those that the same points show become one object, and each outermost
// instancer becomes an object that the world shows once.
#pragma once
#include "hydra/scene/instancer.h"
#include "hydra/scene/packer.h"

namespace motu::hydra {

struct Batch;

/// What goes into one object.
struct Prototype {
  struct Packed {
    ObjectId object{};
    std::vector<std::pair<Body*, const Copy*>> copies;
    bool has_moved_points = false;  ///< Such edits hold for one place alone, so it cannot be shown elsewhere.
  };

  SdfPath name;
  std::vector<std::pair<Body*, std::uint64_t>> bodies;  ///< With their revisions.
  Inherited inherited;
  std::vector<Batch> batches;
  std::unique_ptr<Packed> packed;

  /// Whether the two would be packed alike.
  bool operator==(const Prototype& other) const;
};

/// The instances of one prototype.
struct Batch {
  SdfPath instancer;
  std::uint64_t revision = 0;
  VtIntArray indices;                 ///< The points, as Hydra lists them. Instance ids count places in this.
  std::vector<std::uint32_t> places;  ///< As in `Variant`.
  Prototype prototype;

  // Once it is packed.
  std::vector<std::uint32_t> place_of_copy;
  bool has_rising_indices = false;

  bool operator==(const Batch& other) const;
};

/// What Hydra last said of the instancers.
using Instancers = std::map<SdfPath, Instancer>;

/// The instances of one scene.
class Instancing {
 public:
  /// `instancers` must outlive it.
  explicit Instancing(Instancers& instancers) : instancers_(instancers) {}

  /// Takes in an instancer that has come, gone or changed. A few points are moved at once.
  void revise(const SdfPath& path, std::optional<Instancer> now, bool may_have_other_indices, const Packer& packer);
  /// A body must leave before it is destroyed, and stay until the next `update`.
  void join(Body& body);
  void leave(Body& body);
  /// For a body whose look has changed, and may read other primvars of its instancers'.
  void reconsider(const Body& body);

  /// Packs what has changed, and keeps the prototypes that have not.
  void update(const Packer& packer);

  /// Hydra's number, which counts all the instances of a gprim with the innermost instancer running fastest.
  int instance_id(const InstancePath& path) const;

 private:
  struct Root {
    Prototype contents;
    std::vector<Transform> keys;

    /// Its instances are the world's own. Rays are then about 6% quicker, but only a few points can be edited.
    bool is_flat() const { return contents.packed->object == ObjectId::world; }
  };
  using Children = std::multimap<SdfPath, SdfPath>;
  using Spares = std::multimap<SdfPath, Prototype*>;

  /// The instancer and those around it, from the inside out.
  SdfPathVector chain_of(const SdfPath& instancer) const;
  void outdate(const SdfPath& instancer);
  bool move_points(const SdfPath& instancer, std::span<const int> points, const Packer& packer);

  void want_primvars(const SdfPath& instancer, const Children& children, const Packer& packer,
                     std::set<TfToken>& wanted) const;
  void plan(const SdfPath& instancer, const Inherited& inherited, int depth, const Children& children,
            const Packer& packer, std::vector<Batch>& batches) const;
  /// With `into_world`, it makes no object, and that places its instances.
  void pack(Prototype& prototype, Spares& spares, const Packer& packer, const Transform* into_world = nullptr);
  void release(Prototype& prototype, const Packer& packer);
  void update_root(const SdfPath& path, const Children& children, const Packer& packer);

  Instancers& instancers_;
  std::map<SdfPath, std::map<SdfPath, Body*>> members_;
  std::map<SdfPath, Root> roots_;
  std::set<SdfPath> outdated_roots_;
  std::map<ObjectId, const Batch*> batches_;  ///< By what they show.
  std::size_t moved_points_ = 0;
};

}  // namespace motu::hydra
