#pragma once
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "import/pbrt/material_reader.h"

namespace motu::pbrt {

/// Remembers material directives by number, and gives each to the sink when a shape first needs it.
/// Equal ones share a number.
class Materials {
 public:
  static constexpr int initial = 0;  ///< What shapes have before any `Material`.

  struct Created {
    MaterialId id;
    MaterialTraits traits;
  };

  Materials(Context& context, Colors& colors, Textures& textures);

  int define(const std::string& kind, Parameters parameters, const std::string& name = {});
  void define_named(const std::string& name, Parameters parameters);
  /// In v4 the definition may come later. None for a name that v3 does not know.
  std::optional<int> find(const Place& place, const std::string& name);
  ScopedNames& names() { return names_; }

  /// v3's rule: what a shape's parameters hold besides its geometry overrides its material. Marks those as used.
  int overridden(int number, const Parameters& shape);

  /// False while the material, or a texture under it, may yet be defined.
  bool is_defined(int number);
  const Created& create(int number);

 private:
  struct Definition {
    std::string name;
    std::optional<std::string> kind;  ///< None until it is defined.
    Parameters parameters;
    std::optional<Created> created;
  };

  Context& context_;
  Colors& colors_;
  Textures& textures_;
  std::deque<Definition> definitions_;
  std::unordered_map<std::string, int> by_fingerprint_;
  ScopedNames names_;
};

}  // namespace motu::pbrt
