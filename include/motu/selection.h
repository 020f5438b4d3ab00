// Loading part of a scene.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/scene_filter.h"

namespace motu {

/// Whether `name` is `pattern`, or it or its part before any slash fits `pattern` as a shell glob. In a name
/// that starts with a slash, as a prim's path does, a pattern that does not may begin after any slash.
bool matches_pattern(const std::string& pattern, const std::string& name);

/// A pattern matches a shape if it matches the shape's name, its material's, or that of any object around it.
/// Lights stay, and so do shapes that emit, unless they are in an object that is excluded.
struct Selection {
  std::vector<std::string> only;     ///< If there are any, a shape must match one.
  std::vector<std::string> exclude;  ///< A shape must match none.

  bool empty() const { return only.empty() && exclude.empty(); }
};

/// Passes on what a `Selection` keeps, and holds nothing back.
///
/// An object may be filled before it is known what will show it. It is then judged by its own name, and if that turns
/// out wrong the scene must be read once more:
///
///     for (std::optional<Selector::Plan> plan{std::in_place}; plan;) {
///       // Start the next sink and the diagnostics anew.
///       Selector selector(next, diagnostics, selection, *plan);
///       read_scene(selector);
///       plan = selector.finish();
///     }
class Selector final : public SceneFilter {
 public:
  /// The ways in which the world shows an object.
  struct Need {
    bool whole = false;     ///< It or an object around it matches `only`.
    bool filtered = false;  ///< Neither does, so its shapes are judged one by one.

    friend bool operator==(const Need&, const Need&) = default;
  };
  using Plan = std::vector<Need>;  ///< For each object, in the order in which they are added.

  /// `next` and `diagnostics` must outlive the selector. Object ids are its own, and not those of `next`.
  Selector(SceneSink& next, Diagnostics& diagnostics, const Selection& selection, Plan plan = {});
  ~Selector() override;

  MaterialId add_material(const Material& material, std::string_view name) override;
  ObjectId add_object(std::string_view name) override;
  void close_object(ObjectId object) override;
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override;
  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override;
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) override;
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                const Appearance& appearance) override;
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) override;
  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls = {}) override;

  /// Reports the patterns that matched nothing. Returns a plan if the scene must be read again with it, which a
  /// selector that was given one never does: it throws `Error` if the scene has changed so that the plan is wrong.
  [[nodiscard]] std::optional<Plan> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
