#include "hydra/scene/workshop.h"

#include <charconv>
#include <deque>

namespace motu::hydra {

const Part* Stock::part_of(std::uint32_t shape) const {
  const auto next = owners.upper_bound(shape);
  if (next == owners.begin()) return nullptr;
  const auto& [first, owner] = *std::prev(next);
  return shape - first < owner.count ? owner.part : nullptr;
}

/// A `Refiner`, and behind it a filter that counts shapes as they arrive, since the refiner changes their order.
/// A shape carries the number of its part through the refiner in `Appearance::file`.
class Workshop::Line final : SceneFilter {
 public:
  Line(SceneSink& end, Stock& stock, Diagnostics& findings)
      : SceneFilter(end), end(end), refiner(*this, findings), stock_(stock) {}

  SceneSink& end;
  Refiner refiner;

  std::string_view ticket_for(Part& part) {
    return tickets_.emplace_back(std::to_string(tickets_.size()), &part).first;
  }

  /// The refiner learns of textures only by passing them on, and heights may be among those that the scene has.
  void tell_of_textures() {
    while (textures_told_ < stock_.textures.size()) refiner.add_texture(stock_.textures[textures_told_]);
  }
  void forget_textures() { textures_told_ = 0; }

 private:
  TextureId add_texture(const Texture& /*texture*/) override { return static_cast<TextureId>(textures_told_++); }

  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& transform, const Appearance& look) override {
    count(look, [&](const Appearance& plain) { end.add_mesh(parent, mesh, transform, plain); });
  }
  void add_curves(ObjectId parent, const Curves& curves, const Transform& transform, const Appearance& look) override {
    count(look, [&](const Appearance& plain) { end.add_curves(parent, curves, transform, plain); });
  }
  void add_sphere(ObjectId parent, double radius, const Transform& transform, const Appearance& look) override {
    count(look, [&](const Appearance& plain) { end.add_sphere(parent, radius, transform, plain); });
  }
  void add_disk(ObjectId parent, double radius, const Transform& transform, const Appearance& look) override {
    count(look, [&](const Appearance& plain) { end.add_disk(parent, radius, transform, plain); });
  }
  void add_instance(ObjectId parent, ObjectId object, TransformKeys keys, const InstanceControls& controls) override {
    end.add_instance(parent, object, keys, controls);
    ++stock_.instances;
  }

  template <class Add>
  void count(Appearance appearance, const Add& add) {
    const std::string_view ticket = std::exchange(appearance.file, {});
    std::size_t number = 0;
    std::from_chars(ticket.data(), ticket.data() + ticket.size(), number);
    Part& part = *tickets_.at(number).second;
    add(appearance);

    const std::uint32_t id = stock_.shapes++;
    if (part.shapes.empty() || part.shapes.back().first + part.shapes.back().count != id)
      part.shapes.push_back({id, 0});
    Part::Run& run = part.shapes.back();
    stock_.owners[run.first] = {++run.count, &part};
  }

  Stock& stock_;
  std::deque<std::pair<std::string, Part*>> tickets_;
  std::size_t textures_told_ = 0;
};

Workshop::Workshop(Stock& stock, std::optional<Scene>& scene, Diagnostics& findings)
    : stock_(stock), scene_(scene), findings_(findings) {
  if (!scene) line_ = std::make_unique<Line>(builder_.emplace(findings), stock, findings);
}

Workshop::~Workshop() = default;

SceneEdit& Workshop::edit() { return edit_ ? *edit_ : edit_.emplace(*scene_); }
SceneSink& Workshop::sink() const { return line_->refiner; }

void Workshop::when_edit_is_free(std::function<void()> change) {
  line_ ? postponed_.push_back(std::move(change)) : change();
}

TextureId Workshop::add_texture(const Texture& texture) {
  const TextureId id = line_ ? line_->end.add_texture(texture) : edit().add_texture(texture);
  stock_.textures.resize(static_cast<std::size_t>(id) + 1, ProductTexture{});  // The scene adds some of its own.
  stock_.textures.back() = texture;
  return id;
}

void Workshop::set_textures(const std::map<TextureId, Texture>& textures) {
  for (const auto& [id, texture] : textures) stock_.textures[static_cast<std::size_t>(id)] = texture;
  if (line_) line_->forget_textures();
  when_edit_is_free([this, textures] { edit().set_textures(textures); });
}

MaterialId Workshop::add_material(const Material& material, std::string_view name) {
  return line_ ? line_->end.add_material(material, name) : edit().add_material(material, name);
}

void Workshop::set_material(MaterialId id, const Material& material) {
  when_edit_is_free([this, id, material] { edit().set_material(id, material); });
}

LightId Workshop::add_light(const Light& light) {
  if (!builder_) return edit().add_light(light);
  builder_->add_light(light);
  return LightId{stock_.lights++};
}

ObjectId Workshop::make_object(std::string_view name, const std::function<void(ObjectId)>& fill) {
  if (builder_) {
    const ObjectId object = sink().add_object(name);
    fill(object);
    sink().close_object(object);
    return object;
  }
  const auto assemble = [&](SceneSink& assembly) {
    line_ = std::make_unique<Line>(assembly, stock_, findings_);
    fill(ObjectId::world);
    line_->refiner.finish();
    line_.reset();
  };
  const ObjectId object = edit().add_assembly(name, assemble, findings_);
  stock_.assemblies.insert(object);
  for (const auto& change : std::exchange(postponed_, {})) change();
  return object;
}

void Workshop::claim(Part& part, Appearance& appearance) {
  appearance.file = line_->ticket_for(part);
  if (appearance.displacement) line_->tell_of_textures();
}

void Workshop::show(ObjectId object, TransformKeys keys) {
  if (builder_) {
    sink().add_instance(ObjectId::world, object, keys);
  } else {
    edit().add_instance(object, keys);
  }
}

void Workshop::discard(ObjectId object) {
  if (stock_.assemblies.erase(object)) edit().remove(object);
}

void Workshop::withdraw(ObjectId object) {
  stock_.assemblies.contains(object) ? discard(object) : edit().remove(InstancePath{{object, 0}});
}

void Workshop::disown(const Copy& copy) {
  for (const Part& part : copy.parts)
    for (const Part::Run& run : part.shapes) stock_.owners.erase(run.first);
}

void Workshop::finish() {
  if (builder_) {
    line_->refiner.finish();
    line_.reset();
    scene_ = builder_->finish();
  }
  for (const auto& change : postponed_) change();
  if (edit_) edit_->commit();
}

}  // namespace motu::hydra
