#pragma once
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "import/pbrt/colors.h"

namespace motu::pbrt {

/// What `MediumInterface` says, as numbers of `NamedMedia`.
struct MediumInterface {
  static constexpr int none = -1;
  int inside = none, outside = none;
};

/// Remembers `MakeNamedMedium`, and gives each medium to the sink when a shape or the camera first needs it.
class NamedMedia {
 public:
  NamedMedia(Context& context, Colors& colors) : context_(context), colors_(colors) {}

  void define(const std::string& name, const Parameters& parameters, const Transform& world_from_medium);
  /// Moves those defined so far that vary from place to place.
  void move_grids(const Transform& motion);
  /// The definition may come later.
  int find(const std::string& name);
  /// False while one of them may yet be defined.
  bool are_defined(const MediumInterface& interface) const;

  /// `place` is that of what uses them.
  MediumBoundary create(const Place& place, const MediumInterface& interface);
  void surround_camera(const Place& place, int number);

  /// True until a medium is defined or named.
  bool empty() const { return definitions_.empty(); }
  /// Appends bytes that are equal where the names and definitions so far are.
  void append_fingerprint(std::string& bytes) const;

 private:
  struct Definition {
    std::string name;
    std::optional<Parameters> parameters;  ///< Emptied once it is created.
    Transform world_from_medium;
    std::optional<MediumId> created;
  };

  MediumId create(const Place& place, int number);

  Context& context_;
  Colors& colors_;
  std::deque<Definition> definitions_;
  std::unordered_map<std::string, int> numbers_;
};

}  // namespace motu::pbrt
