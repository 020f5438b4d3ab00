#include "render/atlas/parts.h"

#include <unordered_map>

#include "motu/outline.h"
#include "scene/scene_data.h"
#include "scene/selection_pattern.h"

namespace motu {
namespace {

constexpr double most_parts = 100'000, most_places = 1 << 24;

class Chooser {
 public:
  Chooser(const Scene& scene, const Bake& bake)
      : scene_(scene), outline_(scene), bake_(bake), patterns_(patterns_of({.only = bake.objects})) {}

  std::vector<PlacedShape> run() {
    const Object& world = judge(ObjectId::world, false);
    for (const SelectionPattern& pattern : patterns_) {
      if (!pattern.near) continue;
      const std::string near = pattern.near->text();
      throw Error("\"{}\" matches no object, shape or material to bake; {}", pattern.text,
                  near.empty() ? "\"motu info\" lists the objects" : "near it: " + near);
    }
    if (const double most = bake_.copy ? most_places : most_parts; world.places > most)
      throw Error("the shapes to bake are shown in {:.0f} places; expected at most {:.0f}", world.places, most);
    visit(world);
    if (chosen_.empty() && bake_.copy && world.places > 0)
      throw Error("the copy to bake is {}; expected less than {}", *bake_.copy, most_copies_);
    return std::move(chosen_);
  }

 private:
  struct Object {
    std::vector<ShapeId> shapes;                                    ///< Those that are chosen.
    std::vector<std::pair<InstanceGroup, const Object*>> contents;  ///< That hold any.
    double places = 0;
  };

  /// Every pattern is tried, so that each knows whether it has matched.
  bool matches(std::string_view name) {
    const auto [known, is_new] = verdicts_.try_emplace(name, false);
    for (std::size_t i = 0; is_new && i < patterns_.size(); ++i)
      known->second |= patterns_[i].try_on(std::string(name));
    return known->second;
  }

  const Object& judge(ObjectId id, bool is_within_match) {
    const bool whole = matches(outline_.name(id)) || is_within_match;
    const auto [known, is_new] = objects_[whole].try_emplace(id);
    Object& object = known->second;
    if (!is_new) return object;
    for (const ShapeId shape : outline_.shapes(id)) {
      const Appearance look = outline_.shape(shape).appearance;
      const bool by_name = matches(look.name), by_material = matches(outline_.name(look.material));
      if (patterns_.empty() ? !look.emission && !look.media.hollow : whole || by_name || by_material)
        object.shapes.push_back(shape);
    }
    object.places = static_cast<double>(object.shapes.size());
    for (const InstanceGroup& group : outline_.contents(id)) {
      const Object& inner = judge(group.object, whole);
      if (inner.places > 0) object.contents.emplace_back(group, &inner);
      object.places += inner.places * group.count;
    }
    return object;
  }

  std::string_view name_of(ShapeId shape) const {
    if (const std::string_view own = scene_.shape_name(static_cast<std::uint32_t>(shape)); !own.empty()) return own;
    return path_.empty() ? outline_.name(outline_.shape(shape).appearance.material)
                         : outline_.name(path_.back().object);
  }

  void visit(const Object& object) {
    for (const ShapeId shape : object.shapes) {
      const std::uint32_t copy = copies_[shape]++;
      most_copies_ = std::max(most_copies_, copy + 1);
      if (bake_.copy.value_or(copy) == copy)
        chosen_.push_back(
            {outline_.instance(path_).first_id, static_cast<std::uint32_t>(shape), copy, std::string(name_of(shape))});
    }
    for (const auto& [group, inner] : object.contents) {
      for (path_.push_back({group.object, 0}); path_.back().copy < group.count; ++path_.back().copy)
        if (!scene_.data().edits || outline_.has(path_)) visit(*inner);
      path_.pop_back();
    }
  }

  const Scene& scene_;
  Outline outline_;
  const Bake& bake_;
  std::vector<SelectionPattern> patterns_;
  std::unordered_map<std::string_view, bool> verdicts_;
  std::unordered_map<ObjectId, Object> objects_[2];  ///< The second has those that are chosen whole.
  std::unordered_map<ShapeId, std::uint32_t> copies_;
  std::uint32_t most_copies_ = 0;
  InstancePath path_;
  std::vector<PlacedShape> chosen_;
};

}  // namespace

std::vector<PlacedShape> choose_shapes(const Scene& scene, const Bake& bake) { return Chooser(scene, bake).run(); }

}  // namespace motu
