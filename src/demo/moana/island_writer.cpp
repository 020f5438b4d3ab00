#include <fmt/ranges.h>

#include <deque>
#include <optional>
#include <ranges>
#include <set>

#include "demo/moana/looks.h"
#include "demo/pbrt/options.h"
#include "demo/release.h"
#include "motu/error.h"
#include "motu/moana_writer.h"

namespace motu::moana_out {
namespace {

namespace fs = std::filesystem;

constexpr const char* lights_file = "json/lights/lights.json";

/// Takes what the demo gives, and throws `Error` at anything else.
///
/// An object with only meshes becomes an archive. One that holds instances becomes a copy of its element with
/// primitives of its own, wherever the world shows it. Any other becomes a variant.
class IslandWriter final : public SceneSink {
 public:
  /// Removes the lights, which are written last, so that an unfinished island is refused.
  explicit IslandWriter(fs::path folder) : folder_(std::move(folder)) {
    demo::take_folder(folder_ / "json");
    std::error_code ignored;
    fs::remove(folder_ / lights_file, ignored);
  }

  void begin_element(std::string_view name) {
    end_element();
    element_.emplace(Element{std::string(name), {std::string(name)}});
  }

  TextureId add_texture(const Texture& texture) override {
    const auto* const ptex = std::get_if<PtexTexture>(&texture);
    const auto* const image = std::get_if<ImageTexture>(&texture);
    require((ptex && ptex->contents) || (image && image->image), "such textures");
    const fs::path file = ptex ? ptex->file : fs::path(fmt::format("textures/strands/{}.pfm", textures_.size()));
    if (ptex) pbrt_out::write_bytes(made_room_for(file), *ptex->contents);
    if (image) write_linear_image(made_room_for(file), *image->image, image->encoding);
    textures_.push_back(file.string());
    return static_cast<TextureId>(textures_.size() - 1);
  }

  MaterialId add_material(const Material& material, std::string_view name) override {
    require(material_names_.emplace(name).second, "two materials of one name");
    materials_.push_back({std::string(name), material_members(material)});
    return static_cast<MaterialId>(materials_.size() - 1);
  }

  void add_light(const Light& light) override {
    require(std::holds_alternative<EnvironmentLight>(light), "point, spot or distant lights");
    skies_.push_back(std::get<EnvironmentLight>(light));
  }

  ObjectId add_object(std::string_view name) override {
    Element& owner = element();
    if (name.starts_with(owner.name + "_")) name.remove_prefix(owner.name.size() + 1);
    owner.objects.push_back({std::string(name)});
    return static_cast<ObjectId>(++object_count_);
  }

  void close_object(ObjectId object) override { close(body(object)); }

  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override {
    if (appearance.emission && parent == ObjectId::world) {
      lights_.add_object(appearance.name, quad_light_members(mesh, parent_from_mesh, appearance));
      return;
    }
    Body& owner = body_for_shape(parent, parent_from_mesh, appearance);
    if (!owner.meshes) {
      require(parent != ObjectId::world || !element().has_copies, "element whose first mesh follows a copy");
      owner.geometry_file = parent == ObjectId::world
                                ? fmt::format("obj/{0}/{0}.obj", owner.name)
                                : fmt::format("obj/{}/archives/{}.obj", element().name, owner.name);
      owner.meshes.emplace(made_room_for(owner.geometry_file));
    }
    owner.meshes->add(mesh, appearance.name, materials_.at(static_cast<std::size_t>(appearance.material)).name);
    assign_mesh(appearance);
  }

  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override {
    Body& owner = body_for_shape(parent, parent_from_curves, appearance);
    const auto [name, file] = next_set("xgCurves");
    Members extension;
    if (appearance.color != TextureId::none) extension.add_text("image", texture_file(appearance.color));
    owner.primitives.add_object(name, write_strands(made_room_for(file), curves, extension).add_text("jsonFile", file));
    owner.has_curves = true;
    element().uses[appearance.material].curves.insert(name);
  }

  void add_sphere(ObjectId, double, const Transform&, const Appearance&) override { require(false, "spheres"); }
  void add_disk(ObjectId, double, const Transform&, const Appearance&) override { require(false, "disks"); }

  void add_instance(ObjectId parent, ObjectId object, TransformKeys keys, const InstanceControls& controls) override {
    Body &owner = body(parent), &shown = body(object);
    require(shown.is_closed && keys.size() == 1 && controls.visibility == Visibility(),
            "instances that move, are hidden, or come before the end of their object");
    if (parent == ObjectId::world && shown.has_instances && !controls.lit_by) return add_copy(shown, keys.front());

    const bool is_variant = shown.has_curves || shown.has_instances || shown.geometry_file.empty();
    shown.is_variant = is_variant;
    owner.scatters[{is_variant, controls.lit_by}][is_variant ? shown.name : shown.geometry_file].push_back(
        keys.front());
    owner.has_instances = true;
    constexpr std::size_t instances_per_file = 1'000'000;
    if (++owner.waiting == instances_per_file) write_scatters(owner);
  }

  void finish(const SceneSettings& settings) {
    end_element();
    const double aspect = static_cast<double>(settings.render.width) / settings.render.height;
    for (const Camera& camera : settings.cameras)
      pbrt_out::write_bytes(made_room_for("json/cameras/" + camera.name + ".json"),
                            pbrt_out::camera_json(camera, aspect));
    if (!skies_.empty()) lights_.add_object("sky_dome", write_dome(folder_, skies_));
    save(lights_file, lights_.text());
  }

 private:
  /// An object, or what an element puts straight into the world.
  struct Body {
    std::string name, geometry_file;
    std::optional<ObjFile> meshes;
    Members primitives;
    /// Still to be written: by whether they are variants, and by their light channels.
    std::map<std::pair<bool, std::optional<LightChannels>>, Placements> scatters;
    std::size_t waiting = 0;
    int copies = 0;
    bool has_curves = false, has_instances = false, is_closed = false, is_variant = false;
  };
  struct MaterialUse {
    std::set<std::string, std::less<>> painted, unpainted, curves;
  };
  struct Element {
    std::string name;
    Body own;
    std::deque<Body> objects;
    Members copies;
    std::map<MaterialId, MaterialUse> uses;
    int sets = 0;
    bool has_copies = false;
  };
  struct NamedMaterial {
    std::string name;
    Members members;
  };

  Element& element() {
    if (!element_) throw Error("a shape or object comes before any element; expected each to have one");
    return *element_;
  }

  Body& body(ObjectId id) {
    Element& owner = element();
    if (id == ObjectId::world) return owner.own;
    const std::size_t index = static_cast<std::size_t>(id) - 1 - (object_count_ - owner.objects.size());
    require(index < owner.objects.size(), "objects that outlast their element");
    return owner.objects[index];
  }

  Body& body_for_shape(ObjectId parent, const Transform& transform, const Appearance& appearance) {
    require(demo::is_plain_shape(transform, appearance), "shapes with more than a material and a colour");
    return body(parent);
  }

  const std::string& texture_file(TextureId id) const { return textures_.at(static_cast<std::size_t>(id)); }
  std::string color_folder() { return fmt::format("textures/{}/Color", element().name); }

  fs::path made_room_for(const fs::path& file) const {
    pbrt_out::create_folder((folder_ / file).parent_path());
    return folder_ / file;
  }

  void save(const fs::path& file, const std::string& text) const {
    pbrt_out::write_bytes(made_room_for(file), text + '\n');
  }

  /// The name and file of another set of primitives.
  std::pair<std::string, std::string> next_set(std::string_view kind) {
    const std::string name = fmt::format("{}{:04}", kind, element().sets++);
    return {name, fmt::format("json/{0}/{0}_{1}.json", element().name, name)};
  }

  void assign_mesh(const Appearance& appearance) {
    const bool is_painted = appearance.color != TextureId::none;
    MaterialUse& use = element().uses[appearance.material];
    auto& meshes = is_painted ? use.painted : use.unpainted;
    if (meshes.contains(appearance.name)) return;
    meshes.emplace(appearance.name);
    const std::string ptex = fmt::format("{}/{}.ptx", color_folder(), appearance.name);
    require(!is_painted || texture_file(appearance.color) == ptex, "colour for a mesh but the Ptex file of its name");
    std::error_code ignored;
    if (!is_painted) fs::remove(folder_ / ptex, ignored);  // An earlier demo's would be found by its name.
  }

  void write_scatters(Body& owner) {
    for (const auto& [kind, placements] : owner.scatters) {
      const auto& [of_variants, lit_by] = kind;
      const auto [name, file] = next_set(of_variants ? "xgPlants" : "xgScatter");
      write_placements(made_room_for(file), placements);
      Members entry;
      entry.add_text("type", of_variants ? "element" : "archive").add_text("jsonFile", file);
      if (of_variants) entry.add_text("element", element().name);
      entry.add(of_variants ? "variants" : "archives",
                fmt::format("[{:?}]", fmt::join(placements | std::views::keys, ", ")));
      if (lit_by) entry.add_object("motu", Members().add_number("litBy", *lit_by));
      owner.primitives.add_object(name, entry);
    }
    owner.scatters.clear();
    owner.waiting = 0;
  }

  void close(Body& body) {
    if (body.meshes) body.meshes->flush();
    body.meshes.reset();
    write_scatters(body);
    body.is_closed = true;
  }

  static Members& add_contents(Members& members, const Body& body) {
    if (!body.geometry_file.empty()) members.add_text("geomObjFile", body.geometry_file);
    return members.add_object("instancedPrimitiveJsonFiles", body.primitives);
  }

  void add_copy(Body& shown, const Transform& transform) {
    const std::string name = fmt::format("{}_{}", shown.name, ++shown.copies);
    Members copy;
    copy.add_text("name", name).add("transformMatrix", matrix_text(transform));
    if (shown.geometry_file.empty() && !element().own.geometry_file.empty())
      copy.add_text("geomObjFile", "");  // Or it would inherit the element's.
    element().has_copies = true;
    element().copies.add_object(name, add_contents(copy, shown));
  }

  std::string materials_text() {
    Members all;
    for (const auto& [id, use] : element().uses) {
      auto [name, members] = materials_.at(static_cast<std::size_t>(id));
      auto assigned = use.painted.empty() ? use.unpainted : use.painted;
      assigned.insert(use.curves.begin(), use.curves.end());
      members.add_text("colorMap", use.painted.empty() ? "" : color_folder());
      all.add_object(name, members.add("assignment", fmt::format("[{:?}]", fmt::join(assigned, ", "))));
    }
    return all.text();
  }

  void end_element() {
    if (!element_) return;
    Element& ended = *element_;
    close(ended.own);
    const std::string materials_file = fmt::format("json/{}/materials.json", ended.name);
    save(materials_file, materials_text());
    Members members, variants;
    for (const Body& object : ended.objects)
      if (Members variant; object.is_variant) variants.add(object.name, add_contents(variant, object).text());
    members.add_text("name", ended.name).add_text("matFile", materials_file).add("transformMatrix", matrix_text({}));
    add_contents(members, ended.own).add_object("variants", variants).add_object("instancedCopies", ended.copies);
    save(fmt::format("json/{0}/{0}.json", ended.name), members.text());
    element_.reset();
  }

  fs::path folder_;
  std::vector<std::string> textures_;
  std::vector<NamedMaterial> materials_;
  std::set<std::string> material_names_;
  std::vector<EnvironmentLight> skies_;
  Members lights_;
  std::optional<Element> element_;
  std::size_t object_count_ = 0;
};

}  // namespace
}  // namespace motu::moana_out

namespace motu {

void write_demo_json(const DemoOptions& options, const std::filesystem::path& folder) {
  check_room_for_demo(options, folder, DemoFormat::json);
  DemoOptions still = options;
  still.wind = false;
  still.nested = true;
  moana_out::IslandWriter writer(folder);
  writer.finish(generate_demo(still, writer, [&](std::string_view element) { writer.begin_element(element); }));
}

}  // namespace motu
