#include "motu/pbrt_writer.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>
#include <vector>

#include "demo/pbrt/lights.h"
#include "demo/pbrt/materials.h"
#include "demo/pbrt/options.h"
#include "demo/pbrt/shapes.h"
#include "demo/pbrt/words.h"
#include "motu/error.h"

namespace motu {

using namespace pbrt_out;

namespace {

constexpr std::size_t most_inline_indices = 500;  // As with pbrt's --toply.
constexpr std::size_t instances_per_file = 200'000;

/// `name` with only the characters that are safe in a file name and in any format's strings.
std::string safe_name(std::string_view name) {
  std::string safe(name.substr(0, 100));
  std::ranges::replace_if(safe, [](unsigned char c) { return c > 127 || !(std::isalnum(c) || c == '-'); }, '_');
  return safe.empty() ? "unnamed" : safe;
}

/// pbrt's names are global, so a name that is taken gets `id` added to it.
std::string unique_name(std::string_view name, std::size_t id, std::set<std::string>& taken) {
  const std::string safe = safe_name(name);
  return taken.insert(safe).second ? safe : fmt::format("{}.{}", safe, id);
}

void check_finite(TransformKeys keys) {
  if (keys.empty()) throw Error("a transform has no keys; expected at least one");
  if (!std::ranges::all_of(keys, &Transform::is_finite)) throw Error("a transform has a number that is not finite");
}

}  // namespace

struct PbrtWriter::State {
  struct Object {
    std::string name;
    std::optional<OutputFile> shapes;   ///< Until it is closed.
    std::optional<OutputFile> members;  ///< The instances in it, if there are any.
    bool has_shapes = false, is_instanced = false;

    /// One that holds only instances is no object to pbrt.
    bool is_defined() const { return has_shapes || !members; }
  };
  struct NamedMaterial {
    std::string name;
    Material material;
  };
  struct Instance {
    ObjectId object;
    InstanceControls controls;
    std::size_t first_key, keys;
  };

  std::filesystem::path scene_file;
  Layout layout;
  OutputFile definitions{layout.path_of("materials.pbrt")};
  Textures textures{layout, definitions};
  std::vector<Object> objects;
  std::vector<NamedMaterial> materials;
  std::set<std::string> object_names, material_names;
  std::set<std::pair<MaterialId, TextureId>> colored_materials;
  std::vector<Light> lights;
  std::vector<Instance> instances;  ///< Of the file to come, which is then formatted on all threads.
  std::vector<Transform> instance_keys;
  int ply_count = 0, instance_file_count = 0;

  static std::string object_part(std::string_view name) { return fmt::format("{}_geometry.pbrt", name); }
  static std::string member_part(std::string_view name) { return fmt::format("{}_instances.pbrt", name); }
  static std::string instance_part(int number) { return fmt::format("instances-{}.pbrt", number); }

  Object& object(ObjectId id) {
    const auto index = static_cast<std::size_t>(id);
    if (index >= objects.size()) throw Error("there is no object {}; expected less than {}", index, objects.size());
    return objects[index];
  }

  ObjectId open_object(std::string_view name) {
    const std::string unique = unique_name(name, objects.size(), object_names);
    objects.push_back({unique, OutputFile(layout.path_of(object_part(unique)))});
    return static_cast<ObjectId>(objects.size() - 1);
  }

  const NamedMaterial& named(MaterialId id) const {
    if (static_cast<std::size_t>(id) >= materials.size())
      throw Error("there is no material {}; {} have been added", static_cast<int>(id), materials.size());
    return materials[static_cast<std::size_t>(id)];
  }

  Relief relief_of(MaterialId id) const {
    return std::visit([](const auto& m) { return m.relief; }, named(id).material);
  }

  void define_material(std::string_view name, const Material& material) {
    std::array<std::string, 2> parts;
    if (const auto* mix = std::get_if<MixMaterial>(&material)) {
      parts = {named(mix->first).name, named(mix->second).name};
      const Relief& second = relief_of(mix->second);  // pbrt-v3 gives this to both.
      layout.require(
          layout.v3() ? second == (mix->shares_relief ? mix->relief : relief_of(mix->first)) : !mix->shares_relief,
          "such relief on a mix");
    }
    definitions.print("MakeNamedMaterial \"{}\" {}\n", name, material_parameters(material, layout, textures, parts));
  }

  /// What a shape needs to get its material and colour.
  struct Binding {
    std::string texture_directive, material_name, parameters;
  };

  Binding bind(MaterialId id, TextureId color) {
    const auto& [name, material] = named(id);
    if (color == TextureId::none) return {"", name, ""};
    layout.require(!std::holds_alternative<MixMaterial>(material), "mix on a shape with a colour of its own");
    // In pbrt-v3 the shape overrides the material, and one name serves for each Ptex file in turn.
    if (layout.v3() && std::holds_alternative<PrincipledMaterial>(material))
      if (const std::string ptex = textures.ptex_directive(color, "map"); !ptex.empty())
        return {ptex, name, R"( "texture color" "map")"};
    const std::string colored = fmt::format("{}.color-{}", name, static_cast<int>(color));
    if (!colored_materials.contains({id, color})) define_material(colored, with_color(material, color, textures));
    colored_materials.emplace(id, color);
    return {"", colored, ""};
  }

  /// The parameters for which rays and lights reach a shape, and its name.
  std::string reach_parameters(const Appearance& appearance, bool is_mesh) {
    const bool has_alpha = is_mesh || !layout.v3(), is_hidden = !appearance.visibility.any();
    const FloatInput alpha = is_hidden && has_alpha ? FloatInput{0} : appearance.alpha;
    std::string known, unknown = is_hidden && has_alpha ? "" : visibility_parameters(appearance.visibility);
    if (const bool is_textured = alpha.texture != TextureId::none; is_textured || alpha.value != 1) {
      layout.require(has_alpha && (!layout.v3() || is_textured || alpha.value == 0), "such alpha on this shape");
      known = textures.number("alpha", alpha);
    }
    if (appearance.lit_by != default_channels) unknown += channel_parameter("litby", appearance.lit_by);
    if (!appearance.name.empty()) unknown += fmt::format(R"( "string name" "{}")", safe_name(appearance.name));
    return known + extension(unknown);
  }

  void add_shape(ObjectId parent, const Transform& transform, const Appearance& appearance, bool is_mesh,
                 const std::function<void(OutputFile& file, std::string_view rest)>& write_shape) {
    Object& owner = object(parent);
    if (!owner.shapes) throw Error("the object \"{}\" is closed", owner.name);
    if (appearance.displacement || appearance.subdivision)
      throw Error("a shape is subdivided or displaced; expected a Refiner to have applied that");
    if (appearance.media != MediumBoundary{})
      throw Error("a shape bounds media; expected none, as they are not written");
    check_finite(transform);
    const Binding binding = bind(appearance.material, appearance.color);
    const std::string rest = binding.parameters + reach_parameters(appearance, is_mesh);
    const std::string light = appearance.emission ? area_light_directive(*appearance.emission, layout, textures) : "";

    owner.has_shapes = true;
    OutputFile& file = *owner.shapes;
    file.print("{}AttributeBegin\n  NamedMaterial \"{}\"{}{}\n{}", binding.texture_directive, binding.material_name,
               appearance.reversed ? " ReverseOrientation" : "", transform_directives(transform), light);
    write_shape(file, rest);
    file.write("AttributeEnd\n");
  }

  void add_round_shape(std::string_view kind, ObjectId parent, double radius, const Transform& transform,
                       const Appearance& appearance) {
    if (!(radius > 0 && std::isfinite(radius))) throw Error("a {}'s radius is {}; expected more than 0", kind, radius);
    Appearance written = appearance;
    // pbrt turns a mirrored one inside out, but not for its light samples.
    if (!appearance.emission && transform.linear.determinant() < 0) written.reversed = !written.reversed;
    add_shape(parent, transform, written, false, [&](OutputFile& file, std::string_view rest) {
      file.print("  Shape \"{}\" \"float radius\" {}{}\n", kind, radius, rest);
    });
  }

  /// pbrt cannot nest instances, so the list of those in an object is included once for each instance of it.
  void append_instance(std::string& text, ObjectId id, std::span<const Transform> keys,
                       const InstanceControls& controls) const {
    const Object& shown = objects[static_cast<std::size_t>(id)];
    text += "AttributeBegin";
    append_transform(text, keys);
    if (shown.is_defined()) text.append(" ObjectInstance \"").append(shown.name).append("\"");
    if (const auto& [visibility, lit_by] = controls; controls != InstanceControls{})
      text += extension(visibility_parameters(visibility) + (lit_by ? channel_parameter("litby", *lit_by) : ""));
    if (shown.members) text.append(" Include ").append(layout.quoted(member_part(shown.name)));
    text += " AttributeEnd\n";
  }

  void write_instances() {
    OutputFile file(layout.path_of(instance_part(instance_file_count)));
    file.write_each(instances.size(), [&](std::string& text, std::size_t i) {
      const auto& [id, controls, first_key, keys] = instances[i];
      append_instance(text, id, std::span(instance_keys).subspan(first_key, keys), controls);
    });
    file.flush();
    ++instance_file_count;
    instances.clear();
    instance_keys.clear();
  }

  /// Like every path in pbrt, those in this file are relative to the top one.
  void write_objects() const {
    OutputFile file(layout.path_of("objects.pbrt"));
    file.print("Include {}\n", layout.quoted(object_part(objects[0].name)));
    for (const Object& object : std::span(objects).subspan(1))
      if (object.is_defined())
        file.print("ObjectBegin \"{}\" Include {} ObjectEnd\n", object.name, layout.quoted(object_part(object.name)));
    file.flush();
  }

  void write_cameras(const SceneSettings& settings) const {
    const double aspect = static_cast<double>(settings.render.width) / settings.render.height;
    for (const Camera& camera : settings.cameras) {
      create_folder(layout.folder / "cameras");
      write_bytes(layout.folder / "cameras" / (safe_name(camera.name) + ".json"), camera_json(camera, aspect));
    }
  }
};

PbrtWriter::PbrtWriter(const std::filesystem::path& scene_file, PbrtDialect dialect)
    : state_(new State{scene_file,
                       {dialect, scene_file.parent_path(), safe_name(scene_file.stem().string()) + "_files"}}) {
  create_folder(state_->layout.path_of(""));
  std::error_code error;
  std::filesystem::remove(scene_file, error);
  if (error) throw Error(Location{scene_file}, "cannot replace the file: {}", error.message());
  state_->open_object("world");
}

PbrtWriter::~PbrtWriter() = default;

TextureId PbrtWriter::add_texture(const Texture& texture) { return state_->textures.add(texture); }

MaterialId PbrtWriter::add_material(const Material& material, std::string_view name) {
  const std::size_t id = state_->materials.size();
  const std::string unique = unique_name(name, id, state_->material_names);
  state_->define_material(unique, material);
  state_->materials.push_back({unique, material});
  return static_cast<MaterialId>(id);
}

void PbrtWriter::add_light(const Light& light) {
  check(light, state_->layout);
  state_->lights.push_back(light);
}

ObjectId PbrtWriter::add_object(std::string_view name) { return state_->open_object(name); }

void PbrtWriter::close_object(ObjectId object) {
  State::Object& closed = state_->object(object);
  if (!closed.shapes) return;
  if (closed.is_defined()) closed.shapes->flush();
  if (closed.members) closed.members->flush();
  closed.shapes.reset();
}

void PbrtWriter::add_mesh(ObjectId parent, const Mesh& given, const Transform& parent_from_mesh,
                          const Appearance& appearance) {
  check(given);
  if (given.indices.empty()) return;  // pbrt refuses an empty mesh.
  std::optional<SeparateQuads> quads;
  Mesh mesh = given.face_level ? quads.emplace(given).view() : given;
  const Layout& layout = state_->layout;
  Appearance written = appearance;
  std::vector<Vec3f> turned;
  // ReverseOrientation does not reach pbrt-v3's light samples on a mesh with normals.
  if (layout.v3() && appearance.emission && appearance.reversed && !mesh.normals.empty()) {
    for (const Vec3f& normal : mesh.normals) turned.push_back(-normal);
    mesh.normals = turned;
    written.reversed = false;
  }
  state_->add_shape(parent, parent_from_mesh, written, true, [&](OutputFile& file, std::string_view rest) {
    if (layout.v3() || mesh.keys > 1 || mesh.indices.size() < most_inline_indices)
      return write_text_mesh(file, layout, mesh, rest);
    const std::string part = fmt::format("{}_geometry_{:05}.ply", state_->object(parent).name, ++state_->ply_count);
    write_ply(layout.path_of(part), mesh);
    file.print("  Shape \"plymesh\" \"string filename\" {}{}\n", layout.quoted(part), rest);
  });
}

void PbrtWriter::add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                            const Appearance& appearance) {
  check(curves);
  if (appearance.emission) throw Error("curves cannot emit");
  Appearance unnamed = appearance;
  unnamed.name = {};  // It would be repeated for each strand.
  state_->add_shape(parent, parent_from_curves, unnamed, false,
                    [&](OutputFile& file, std::string_view rest) { write_curves(file, curves, rest); });
}

void PbrtWriter::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                            const Appearance& appearance) {
  state_->add_round_shape("sphere", parent, radius, parent_from_sphere, appearance);
}

void PbrtWriter::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                          const Appearance& appearance) {
  state_->add_round_shape("disk", parent, radius, parent_from_disk, appearance);
}

void PbrtWriter::add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                                const Appearance& appearance) {
  add_as_mesh(parent, revolution, parent_from_revolution, appearance);
}

void PbrtWriter::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                              const InstanceControls& controls) {
  State& state = *state_;
  State::Object &owner = state.object(parent), &shown = state.object(object);
  check_finite(parent_from_object);
  if (object == ObjectId::world || object == parent || owner.is_instanced || (shown.members && shown.shapes))
    throw Error(
        "\"{}\" is instanced in \"{}\"; pbrt cannot nest instances, so an object that holds any must be closed before "
        "it is instanced",
        shown.name, owner.name);
  if (shown.members && (parent_from_object.size() > 1 || controls != InstanceControls{}))
    throw Error("an instance of \"{}\" moves or has controls; pbrt cannot nest instances, so expected neither",
                shown.name);
  if (parent != ObjectId::world && !owner.shapes) throw Error("the object \"{}\" is closed", owner.name);
  shown.is_instanced = true;
  if (parent != ObjectId::world) {
    if (!owner.members) owner.members.emplace(state.layout.path_of(State::member_part(owner.name)));
    std::string text;
    state.append_instance(text, object, parent_from_object, controls);
    return owner.members->write(text);
  }
  if (state.instances.size() == instances_per_file) state.write_instances();
  state.instances.push_back({object, controls, state.instance_keys.size(), parent_from_object.size()});
  state.instance_keys.insert(state.instance_keys.end(), parent_from_object.begin(), parent_from_object.end());
}

void PbrtWriter::finish(const SceneSettings& settings) {
  State& state = *state_;
  const Layout& layout = state.layout;
  state.write_cameras(settings);
  state.definitions.flush();
  if (!state.instances.empty()) state.write_instances();
  for (std::size_t id = 0; id < state.objects.size(); ++id) close_object(static_cast<ObjectId>(id));
  state.write_objects();

  const std::filesystem::path unfinished = layout.path_of("unfinished.pbrt");
  OutputFile file(unfinished);
  write_options(file, settings, layout);
  file.write("\nWorldBegin\n");
  write_lights(file, state.lights, layout);
  file.print("Include {}\nInclude {}\n", layout.quoted("materials.pbrt"), layout.quoted("objects.pbrt"));
  for (int number = 0; number < state.instance_file_count; ++number)
    file.print("{} {}\n", layout.v3() ? "Include" : "Import", layout.quoted(State::instance_part(number)));
  if (layout.v3()) file.write("WorldEnd\n");
  file.flush();
  std::filesystem::rename(unfinished, state.scene_file);
}

}  // namespace motu
