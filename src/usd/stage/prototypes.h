#pragma once
#include <functional>
#include <unordered_map>

#include "usd/stage/group.h"
#include "usd/stage/walk.h"

namespace motu::usd {

/// The objects that instances show. A prototype has one for each way in which its instances' surroundings change it:
/// by bindings, purpose, light links, patterns, and the values of those inherited primvars that it reads.
class Prototypes {
 public:
  /// Adds what is in the prototype, which inherits that, to the group.
  using Fill = std::function<void(const Inherited&, Group&)>;

  /// `walk` must outlive it.
  explicit Prototypes(const Walk& walk) : walk_(walk) {}

  /// The object for the prototype `source`, as seen at `place` in the scene, which names a new one. It may be empty.
  /// Throws `BadArrays` if the prototype is within itself.
  const Group& object_of(const SdfPath& source, const SdfPath& place, const Inherited& inherited, const Fill& fill);

  /// The inherited primvars that the objects of `source` have looked for.
  const TfTokenVector& primvars_read(const SdfPath& source) { return sources_[source].primvars_read; }

 private:
  struct Surroundings {
    std::string text;
    std::vector<VtValue> primvars;

    friend bool operator==(const Surroundings&, const Surroundings&) = default;
  };
  struct Hash {
    std::size_t operator()(const Surroundings& key) const { return TfHash::Combine(key.text, key.primvars); }
  };
  struct Source {
    TfTokenVector primvars_read;
    std::unordered_map<Surroundings, Group, Hash> objects;
    bool is_open = false;
  };

  std::string text_of(const SdfPath& place, const Inherited& inherited) const;

  const Walk& walk_;
  std::unordered_map<SdfPath, Source, SdfPath::Hash> sources_;
};

}  // namespace motu::usd
