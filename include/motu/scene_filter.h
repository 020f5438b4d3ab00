#pragma once
#include "motu/scene_sink.h"

namespace motu {

/// Passes everything on to the next sink. Override what is to change on the way.
class SceneFilter : public SceneSink {
 public:
  /// `next` must outlive the filter.
  explicit SceneFilter(SceneSink& next) : next_(next) {}

  TextureId add_texture(const Texture& texture) override { return next_.add_texture(texture); }
  MaterialId add_material(const Material& material, std::string_view name) override {
    return next_.add_material(material, name);
  }
  void add_light(const Light& light) override { next_.add_light(light); }
  MediumId add_medium(const Medium& medium) override { return next_.add_medium(medium); }
  void surround_cameras(MediumId medium) override { next_.surround_cameras(medium); }
  ObjectId add_object(std::string_view name) override { return next_.add_object(name); }
  void close_object(ObjectId object) override { next_.close_object(object); }
  void keep_object(ObjectId object, double uses) override { next_.keep_object(object, uses); }
  bool subdivides_by_rule() const override { return next_.subdivides_by_rule(); }
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override {
    next_.add_mesh(parent, mesh, parent_from_mesh, appearance);
  }
  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override {
    next_.add_curves(parent, curves, parent_from_curves, appearance);
  }
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) override {
    next_.add_sphere(parent, radius, parent_from_sphere, appearance);
  }
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                const Appearance& appearance) override {
    next_.add_disk(parent, radius, parent_from_disk, appearance);
  }
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) override {
    next_.add_revolution(parent, revolution, parent_from_revolution, appearance);
  }
  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls = {}) override {
    next_.add_instance(parent, object, parent_from_object, controls);
  }

 private:
  SceneSink& next_;
};

}  // namespace motu
