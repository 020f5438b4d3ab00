#pragma once
#include <array>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "import/pbrt/material_reader.h"

namespace motu::pbrt {

/// Remembers material directives by number, and gives each to the sink when a shape first needs it.
/// Equal ones share a number, and those that differ only in the Ptex file of their main colour share a `MaterialId`.
class Materials {
 public:
  static constexpr int initial = 0;  ///< What shapes have before any `Material`.

  struct Created {
    MaterialId id;
    MaterialTraits traits;
    std::string_view name;              ///< Of the material.
    TextureId color = TextureId::none;  ///< For `Appearance::color`.
    Relief relief;
    int parts = 1;  ///< Of a mix, with those of the mixes in it.
  };

  Materials(Context& context, Colors& colors, Textures& textures);

  int define(const std::string& kind, Parameters& parameters, const std::string& name = {});
  void define_named(const std::string& name, Parameters& parameters);
  /// In v4 the definition may come later. None for a name that v3 does not know.
  std::optional<int> find(const Place& place, const std::string& name);
  ScopedNames& names() { return names_; }

  /// v3's rule: what a shape's parameters hold besides its geometry overrides its material. Marks those as used.
  int overridden(int number, const Parameters& shape);

  /// False while the material, or a texture or material under it, may yet be defined.
  bool is_defined(int number) {
    int mixes = 0;
    return is_defined(number, mixes);
  }
  const Created& create(int number);

 private:
  using Parts = std::array<int, 2>;

  struct Definition {
    std::string name;
    std::optional<std::string> kind;  ///< None until it is defined.
    Parameters parameters;
    bool is_override = false;  ///< A v3 shape made it from the material of this name.
    bool tinted = false;       ///< As in `DiffuseTransmissionMaterial`.
    Parts parts{};             ///< Of a mix in v3, what its two names meant at the time.
    std::optional<Created> created;
    std::optional<Created> whole;  ///< As a part of a mix.
  };

  /// Lasts until the next call.
  const std::string& key_of(std::string_view name, std::string_view kind, bool tinted, const Parameters& parameters);
  int merge(const Definition& base, const Parameters& shape);
  /// The number of the first equal definition. Their names count only if `by_name`.
  int intern(Definition definition, bool by_name = true);
  std::optional<Created> create_without_ptex(const Definition& definition);
  Created create_whole(const Definition& definition);
  /// `mixes` counts those that were looked into.
  bool is_defined(int number, int& mixes);

  Parts parts_by_name(const Parameters& mix) const;
  bool are_parts_defined(const Definition& mix, int& mixes);
  const Created& create_part(int number, const std::string& name, const Parameters& mix);
  /// Sets the traits and parts of `created`.
  MixMaterial read_mix(const Definition& definition, Created& created);

  Context& context_;
  Colors& colors_;
  Textures& textures_;
  std::deque<Definition> definitions_;
  std::unordered_map<std::string, int> by_fingerprint_;
  /// By a material's number, what its textures' names mean, and a shape's overrides.
  std::unordered_map<std::string, int> overridden_;
  std::string key_;  ///< Kept for its memory.
  ScopedNames names_;
  int mix_depth_ = 0;
};

}  // namespace motu::pbrt
