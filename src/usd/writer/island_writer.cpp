#include "usd/writer/island_writer.h"

#include <pxr/usd/sdf/changeBlock.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "demo/release.h"
#include "motu/error.h"
#include "usd/writer/model.h"
#include "usd/writer/rig.h"
#include "usd/writer/scatter.h"

namespace motu::usd_out {
namespace {

namespace fs = std::filesystem;

constexpr const char* top_file = "island.usda";
/// A payload ends when it has this many vertices or instances, so that little waits to be written.
constexpr std::size_t payload_vertices = 2'000'000, payload_instances = 1'000'000;

/// Runs jobs on other threads, and makes the caller wait when they fall behind.
class Backlog {
 public:
  template <class Job>
  void run(Job job) {
    tbb::task_group& slot = slots_[started_++ % slots_.size()];
    slot.wait();
    slot.run(std::move(job));
  }

  void wait() {
    for (tbb::task_group& slot : slots_) slot.wait();
  }

 private:
  std::vector<tbb::task_group> slots_ =
      std::vector<tbb::task_group>(std::min(tbb::this_task_arena::max_concurrency(), 8));
  std::size_t started_ = 0;
};

/// Takes what the demo gives, and throws `Error` at anything else.
///
/// An object becomes a variant of an archive, which it shares with those whose names differ only in a final number.
/// Its shapes and instances go to payloads, as do those that an element puts straight into the world.
class IslandWriter final : public SceneSink {
 public:
  /// Removes the top layer, which is written last, so that an unfinished island is refused.
  explicit IslandWriter(fs::path top_folder) : top_folder_(std::move(top_folder)) {
    demo::take_folder(top_folder_);
    for (const char* earlier : {top_file, "elements"}) {
      std::error_code error;
      fs::remove_all(top_folder_ / earlier, error);
      if (error) throw Error(Location{top_folder_ / earlier}, "cannot replace it: {}", error.message());
    }
    island_.root().set_kind("assembly");
  }

  void begin_element(std::string_view name) {
    end_element();
    element_.emplace(identifier(name));
    island_.root().define("Xform", element_->name).reference(element_->top.file());
  }

  TextureId add_texture(const Texture& texture) override { return library_.add(texture); }
  MaterialId add_material(const Material& material, std::string_view name) override {
    return library_.add(material, name);
  }
  void add_light(const Light& light) override { rig_.add_sky(light); }

  ObjectId add_object(std::string_view name) override {
    Element& owner = element();
    const std::string variant = identifier(name), kind = variant.substr(0, variant.find_last_not_of("_0123456789") + 1);
    const fs::path folder = owner.folder / "archives";
    const auto [archive, is_new] = owner.archives.try_emplace(kind, folder / (kind + ".usda"), "Xform", kind);
    const Prim& root = archive->second.root();
    if (is_new) root.select(Archived::variant_set, variant);
    owner.objects.push_back(
        {{archive->second.file(), variant}, {variant, folder / variant, root.variant(Archived::variant_set, variant)}});
    return static_cast<ObjectId>(++object_count_);
  }

  void close_object(ObjectId id) override { flush(body(id)); }

  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override {
    if (appearance.emission && parent == ObjectId::world) return rig_.add_key_light(mesh, parent_from_mesh, appearance);
    body_for_shape(parent, parent_from_mesh, appearance).model.add(mesh, appearance.name, library_.look_of(appearance));
  }

  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override {
    Body& owner = body_for_shape(parent, parent_from_curves, appearance);
    owner.model.add(curves, fmt::format("{}_xgCurves{}", owner.name, owner.curve_sets++), library_.look_of(appearance));
  }

  void add_sphere(ObjectId, double, const Transform&, const Appearance&) override { require(false, "spheres"); }
  void add_disk(ObjectId, double, const Transform&, const Appearance&) override { require(false, "disks"); }

  void add_instance(ObjectId parent, ObjectId id, TransformKeys keys, const InstanceControls& controls) override {
    require(controls.visibility == Visibility(), "hidden instances");
    if (controls.lit_by) return add_linked(parent, object(id).place, keys, *controls.lit_by);
    Body& owner = body(parent);
    const bool sways = keys.size() > 1;
    owner.scatters[sways].add(id, object(id).place, keys);
    if (owner.scatters[sways].size() == payload_instances) flush_scatter(owner, sways);
  }

  void finish(const SceneSettings& settings) {
    end_element();
    library_.save();
    rig_.define_in(island_, settings, top_folder_);
    island_.set_metadata("startTimeCode", pxr::VtValue(double{first_frame}));
    island_.set_metadata("endTimeCode", pxr::VtValue(double{last_frame}));
    backlog_.wait();
    island_.save(top_folder_);
  }

 private:
  /// An object, or what an element puts straight into the world.
  struct Body {
    std::string name;
    fs::path folder;
    Prim prim;  ///< Each payload is on a child of it.
    /// Still to be written. The second scatter sways.
    Model model;
    std::array<Scatter, 2> scatters;
    int models = 0, instancers = 0, curve_sets = 0;
  };
  struct Object {
    Archived place;
    Body body;
  };
  struct Linked {
    Prim parent;
    int count = 0;
  };
  struct Element {
    explicit Element(std::string element_name) : name(std::move(element_name)) {}

    std::string name;
    fs::path folder = fs::path("elements") / name;
    Layer top{folder / "element.usda", "Xform", name}, geometry{folder / "geometry.usda", "Xform", "geometry"};
    Body own{name, folder, geometry.root()};
    std::map<std::string, Layer> archives;
    std::deque<Object> objects;
    std::map<LightChannels, Linked> linked;
  };

  Element& element() {
    require(element_.has_value(), "shapes or objects outside an element");
    return *element_;
  }

  Object& object(ObjectId id) {
    std::deque<Object>& objects = element().objects;
    const std::size_t index = static_cast<std::size_t>(id) - 1 - (object_count_ - objects.size());
    require(index < objects.size(), "objects that outlast their element");
    return objects[index];
  }

  Body& body(ObjectId id) { return id == ObjectId::world ? element().own : object(id).body; }

  Body& body_for_shape(ObjectId parent, const Transform& transform, const Appearance& appearance) {
    require(demo::is_plain_shape(transform, appearance), "shapes with more than a material and a colour");
    Body& owner = body(parent);
    if (owner.model.points() >= payload_vertices) flush_model(owner);
    return owner;
  }

  /// A light cannot be linked to some of an instancer's points, so such an instance is a prim of its own.
  void add_linked(ObjectId parent, const Archived& shown, TransformKeys keys, LightChannels lit_by) {
    require(parent == ObjectId::world && keys.size() == 1, "linked instances that move or are nested");
    Element& owner = element();
    if (!owner.linked.contains(lit_by)) {
      const Prim group = owner.top.root().define("Xform", fmt::format("linked{}", lit_by));
      owner.linked.emplace(lit_by, Linked{group});
      rig_.link(group.path().ReplacePrefix(pxr::SdfPath::AbsoluteRootPath(), island_.root().path()), lit_by);
    }
    auto& [group, count] = owner.linked.at(lit_by);
    shown.show_in(group, fmt::format("{}_copy{}", shown.name, count++)).place(keys.front());
  }

  template <class Contents>
  void add_payload(const Body& owner, const fs::path& name, Contents contents) {
    const fs::path file = (owner.folder / name).replace_extension(".usd");
    owner.prim.define("Xform", name.filename()).payload(file);
    backlog_.run([this, file, contents = std::move(contents)] {
      // USD waits for tasks of its own, and this thread must not start on another layer meanwhile.
      tbb::this_task_arena::isolate([&] {
        const Layer layer(file, "Xform", file.stem());
        {
          const pxr::SdfChangeBlock unannounced;
          contents.define_in(layer.root());
        }
        layer.save(top_folder_);
      });
    });
  }

  void flush_model(Body& owner) {
    if (owner.model.empty()) return;
    const int number = owner.models++;
    add_payload(owner, number == 0 ? "model" : fmt::format("model{}", number), std::exchange(owner.model, {}));
  }

  void flush_scatter(Body& owner, bool sways) {
    if (owner.scatters[sways].size() == 0) return;
    add_payload(owner, fmt::format("xgenInstances/{}{}", sways ? "xgSway" : "xgScatter", owner.instancers++),
                std::exchange(owner.scatters[sways], {}));
  }

  void flush(Body& owner) {
    flush_model(owner);
    for (const bool sways : {false, true}) flush_scatter(owner, sways);
  }

  void end_element() {
    if (!element_) return;
    Element& ended = *element_;
    flush(ended.own);
    for (Object& each : ended.objects) flush(each.body);
    for (const auto& [kind, archive] : ended.archives) archive.save(top_folder_);
    ended.geometry.save(top_folder_);
    const Layer instance(ended.folder / "instance.usda", "Xform", ended.name);
    instance.root().define("Xform", "geometry").reference(ended.geometry.file());
    instance.save(top_folder_);
    ended.top.root().set_kind("component").reference(instance.file());
    ended.top.save(top_folder_);
    element_.reset();
  }

  fs::path top_folder_;
  Layer island_{top_file, "Xform", "island"};
  Library library_{top_folder_};
  Rig rig_;
  std::optional<Element> element_;
  std::size_t object_count_ = 0;
  Backlog backlog_;  ///< Last, so that an exception waits for its jobs before the rest goes.
};

}  // namespace

void write_island(const DemoOptions& options, const std::filesystem::path& folder) {
  check_room_for_demo(options, folder, DemoFormat::usd);
  DemoOptions nested = options;
  nested.nested = true;
  IslandWriter writer(folder / "usd");
  writer.finish(generate_demo(nested, writer, [&](std::string_view element) { writer.begin_element(element); }));
}

}  // namespace motu::usd_out
