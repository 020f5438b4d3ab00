// New shapes go through a builder of their own, whose block is then copied behind the scene's.
#include "edit/content.h"
#include "scene/written_instance.h"

namespace motu {
namespace {

void add_geometry(SceneSink& sink, const PlacedGeometry& placed, const Appearance& appearance) {
  constexpr ObjectId world = ObjectId::world;
  const auto& [geometry, transform] = placed;
  if (const auto* mesh = std::get_if<Mesh>(&geometry)) sink.add_mesh(world, *mesh, transform, appearance);
  if (const auto* curves = std::get_if<Curves>(&geometry)) sink.add_curves(world, *curves, transform, appearance);
  if (const auto* sphere = std::get_if<Sphere>(&geometry))
    sink.add_sphere(world, sphere->radius, transform, appearance);
  if (const auto* disk = std::get_if<Disk>(&geometry)) sink.add_disk(world, disk->radius, transform, appearance);
  if (const auto* revolution = std::get_if<Revolution>(&geometry))
    sink.add_revolution(world, *revolution, transform, appearance);
}

Scene scene_of_stand_ins(std::span<const NewShape> shapes) {
  Diagnostics findings;
  SceneBuilder builder(findings);
  const MaterialId plain = builder.add_material(DiffuseMaterial{}, "");
  const TextureId white = builder.add_texture(ProductTexture{{{1, 1, 1}}, {{1, 1, 1}}});
  const auto stand_in = [&](TextureId texture) { return texture == TextureId::none ? texture : white; };
  for (const NewShape& shape : shapes) {
    const Appearance& own = shape.appearance;
    Appearance appearance{plain, own.emission, own.reversed};
    appearance.tangent_rule = own.tangent_rule;
    appearance.alpha.texture = stand_in(own.alpha.texture);
    if (own.emission) {
      appearance.emission->texture = stand_in(own.emission->texture);
      appearance.emission->shaping.profile = stand_in(own.emission->shaping.profile);
    }
    add_geometry(builder, shape, appearance);
  }
  if (!findings.entries().empty())
    throw Error("{}; expected a shape that can be drawn whole", findings.entries().front().message);
  return builder.finish();
}

void copy_block(const PackedScene& from, const std::shared_ptr<const PackedScene>& to, ObjectId id, Content& content) {
  const EditLines& lines = content.lines.emplace(to, from.block.size() / line_bytes);
  std::copy_n(from.block.data(), from.block.size(), lines.data());
  const auto move_object = [&](std::uint32_t& line) {
    reinterpret_cast<ObjectHeader*>(lines.data() + line * line_bytes)->id = static_cast<std::uint32_t>(id);
    line += lines.line_from(to->block.data());
  };
  PackedObject& packed = content.object.packed;
  for_each_local_frame(lines.data() + packed.line * line_bytes, packed.root,
                       [&](Instance& frame) { move_object(frame.object_line); });
  move_object(packed.line);
}

}  // namespace

PackedShapes pack_shapes(const std::shared_ptr<const PackedScene>& scene, std::span<const NewShape> shapes,
                         ObjectId object, std::uint32_t first_shape) {
  const Scene built = scene_of_stand_ins(shapes);
  const PackedScene& own = *built.data().packed;
  const ObjectEntry& world = own.directory.objects[0];
  const GeometryView& geometry = own.view.geometry;

  const auto content = std::make_shared<Content>();
  content->object = {world.packed, world.anchor, true};
  content->object.packed.totals = {{}, geometry.has_tags, geometry.deforms, geometry.moves};
  content->first_shape = first_shape;
  if (!world.packed.box.empty()) copy_block(own, scene, object, *content);
  if (own.directory.lamps.count > 0) content->lamps.emplace(own.view.lights, own.light_sources);

  PackedShapes packed{content};
  for (std::uint32_t id = 0; id < shapes.size(); ++id) {
    packed.shapes.push_back(own.directory.find_shape(id, own.block.data()).value_or(Shape{0, -1, -1}));
    packed.bounds.push_back(own.directory.bounds_of_world_shape(id).value_or(Bounds{}));
  }
  return packed;
}

}  // namespace motu
