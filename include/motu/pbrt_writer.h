#pragma once
#include <filesystem>
#include <memory>

#include "motu/pbrt_dialect.h"
#include "motu/scene_sink.h"
#include "motu/settings.h"

namespace motu {

/// Streams a scene to disk as pbrt, in the manner of the Moana Island's releases. The bytes do not depend on the number
/// of threads.
///
/// For `DIR/NAME.pbrt`, meshes, images and instance lists go to `DIR/NAME_files/`, and a Ptex file that is in memory
/// goes to its name within `DIR`. What pbrt has no words for goes in `#motu` comments. In pbrt-v4, a principled
/// material becomes the nearest that it has, and a lat-long sky is resampled. Nested instances are flattened,
/// so an object that holds instances must be closed before it is instanced, and then stands still. Anything else that
/// the dialect cannot express, such as the other one's materials, throws `Error`, as does a file that cannot be
/// written.
///
/// pbrt shades curves as with `Curves::like_pbrt`, and starts a texture anew on each of their segments.
class PbrtWriter final : public SceneSink {
 public:
  /// Creates the folders, and removes `scene_file`: it exists again only when the whole scene has been written.
  explicit PbrtWriter(const std::filesystem::path& scene_file, PbrtDialect dialect = PbrtDialect::v4);
  ~PbrtWriter() override;

  TextureId add_texture(const Texture& texture) override;
  MaterialId add_material(const Material& material, std::string_view name) override;
  void add_light(const Light& light) override;
  ObjectId add_object(std::string_view name) override;
  void close_object(ObjectId object) override;
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override;
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) override;
  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override;
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                const Appearance& appearance) override;
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) override;
  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls = {}) override;

  /// Writes the scene file with `settings.render`, and leaves the writer spent.
  ///
  /// Each of `settings.cameras` becomes `DIR/cameras/NAME.json`, in the Moana Island's format. That format has only
  /// right-handed views (the picture's right is cross(forward, up)) without a `window`.
  void finish(const SceneSettings& settings);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
