#include "usd/stage/shapes.h"

#include <pxr/usd/sdf/types.h>
#include <pxr/usd/usdGeom/tokens.h>

#include "motu/scene_filter.h"
#include "usd/lights/ray_visibility.h"
#include "usd/shot/arcs.h"
#include "usd/shot/movers.h"

namespace motu::usd {
namespace {

constexpr std::size_t gprims_in_batch = 64, batches_ahead = 16, points_in_batch = 1 << 18;

/// Passes on no shape or instance.
class ShapeDrain final : public SceneFilter {
 public:
  using SceneFilter::SceneFilter;

  void add_mesh(ObjectId, const Mesh&, const Transform&, const Appearance&) override {}
  void add_curves(ObjectId, const Curves&, const Transform&, const Appearance&) override {}
  void add_sphere(ObjectId, double, const Transform&, const Appearance&) override {}
  void add_disk(ObjectId, double, const Transform&, const Appearance&) override {}
  void add_revolution(ObjectId, const Revolution&, const Transform&, const Appearance&) override {}
  void add_instance(ObjectId, ObjectId, TransformKeys, const InstanceControls&) override {}
};

void add_data(const Gprim& gprim, Wardrobe& wardrobe, const Destination& to) {
  std::visit(
      [&]<class Data>(const Data& data) {
        if constexpr (!std::is_same_v<Data, std::monostate>) add_gprim(data, wardrobe, to);
      },
      gprim.data);
}

}  // namespace

class ShapeQueue::PrimWardrobe final : public Wardrobe {
 public:
  PrimWardrobe(ShapeQueue& queue, const Gprim& gprim, const Verdict& verdict, const Destination& to)
      : queue_(queue), walk_(queue.walk_), gprim_(gprim), verdict_(verdict), to_(to) {}

  bool was_worn() const { return was_worn_; }

  Primvar primvar(const TfToken& name) override {
    Primvar own = gprim_.authored.primvar(name.GetString(), gprim_.time);
    return own.empty() ? gprim_.inherited.primvars.find(name) : own;
  }

  Primvar any_uv_set() override {
    const std::vector<TfToken> sets = uv_sets();
    return sets.empty() ? Primvar{} : primvar(sets[0]);
  }

  std::optional<TfToken> bake_uv_set(const TfToken& read_by_material) override {
    if (!walk_.bake_uvs) return {};
    if (!walk_.bake_uvs->empty()) return TfToken(*walk_.bake_uvs);
    std::vector<TfToken> sets = uv_sets();
    // Older exporters give the usual set no role.
    if (const TfToken usual("st"); !std::ranges::count(sets, usual) && !primvar(usual).empty()) sets.push_back(usual);
    if (sets.empty()) return read_by_material;
    const auto is_first = [&](const TfToken& set) {
      return set == (read_by_material.IsEmpty() ? "st" : read_by_material.GetString());
    };
    if (std::ranges::none_of(sets, is_first)) return sets[std::min<std::size_t>(sets.size() - 1, 1)];
    const auto second = std::ranges::find_if_not(sets, is_first);
    return second == sets.end() ? sets[0] : *second;
  }

  const BoundLook& bind(int subset, const PrimvarLookup& primvars) override {
    return walk_.looks.bind(gprim_.materials[subset + 1], primvars);
  }

  bool wants(int subset, const BoundLook& look) override {
    if (!walk_.patterns.selects()) return true;
    const UsdShadeMaterial& material = gprim_.materials[subset + 1];
    const Verdict verdict = material ? verdict_ | walk_.patterns.judge(material.GetPath()) : verdict_;
    return gprim_.is_light || look.appearance.emission || (verdict.is_chosen && !verdict.is_excluded);
  }

  void complete(int, PtexFaces, Appearance& appearance) override {
    const UsdPrim& prim = gprim_.authored.prim();
    was_worn_ = true;
    appearance.visibility = visibility();
    if (walk_.lights.has_links())
      appearance.lit_by = gprim_.inherited.lit_by.value_or(walk_.lights.lit_by(prim.GetPath()));
    if (gprim_.is_light) walk_.lights.make_emit(prim, to_.parent_from_shape, [&] { return area(); }, appearance);
    queue_.has_emitters_ |= appearance.emission.has_value();
  }

 private:
  Visibility visibility() {
    const bool is_inherited =
        !gprim_.authored.has_any("primvars:ri:") && !gprim_.authored.has_any("primvars:motu:visibility");
    auto& known = queue_.inherited_visibility_;
    if (is_inherited && known && known->first == gprim_.inherited.primvars) return known->second;
    Visibility found;
    try {
      found = ray_visibility([&](const TfToken& name) { return primvar(name).values; });
    } catch (const Error& error) {
      to_.diagnostics.report(Finding::damaged_file, {gprim_.path}, error.what());
    }
    if (is_inherited) known.emplace(gprim_.inherited.primvars, found);
    return found;
  }

  /// The gprim's own primvars that hold texture coordinates.
  std::vector<TfToken> uv_sets() const {
    std::vector<TfToken> sets;
    for (const TfToken& name : gprim_.authored.names()) {
      if (name.GetString().starts_with(Authored::primvar_prefix) &&
          gprim_.authored.prim().GetAttribute(name).GetRoleName() == SdfValueRoleNames->TextureCoordinate)
        sets.emplace_back(name.GetString().substr(Authored::primvar_prefix.size()));
    }
    return sets;
  }

  double area() const {
    return std::visit(
        [&](const auto& data) {
          if constexpr (requires { area_of(data, gprim_.keys[0].linear); }) return area_of(data, gprim_.keys[0].linear);
          return 1.;  // Curves cannot emit.
        },
        gprim_.data);
  }

  ShapeQueue& queue_;
  const Walk& walk_;
  const Gprim& gprim_;
  Verdict verdict_;
  const Destination& to_;
  bool was_worn_ = false;
};

void ShapeQueue::push(const UsdPrim& prim, PrimKind kind, std::shared_ptr<const Inherited> outer,
                      const Verdict& verdict, Group& parent) {
  waiting_.push_back({prim, kind, std::move(outer), verdict, &parent});
  if (waiting_.size() < gprims_in_batch) return;
  start_batch();
  if (batches_.size() > batches_ahead) add_oldest_batch();
}

void ShapeQueue::flush() {
  if (!waiting_.empty()) start_batch();
  while (!batches_.empty()) add_oldest_batch();
}

void ShapeQueue::start_batch() {
  Batch& batch = batches_.emplace_back(std::exchange(waiting_, {}));
  batch.reading = ReadPool::Job(pool_, [&batch, &walk = walk_] {
    batch.gprims.reserve(batch.jobs.size());
    std::size_t points = 0;
    UsdPrim last_material;
    for (const Job& job : batch.jobs) {
      const Gprim& gprim = batch.gprims.emplace_back(job.prim, job.kind, *job.outer, walk.view);
      for (const UsdShadeMaterial& material : gprim.materials) {
        if (!material || material.GetPrim() == last_material) continue;
        last_material = material.GetPrim();
        walk.looks.read_ahead(material);
      }
      points += gprim.points();
      if (points > points_in_batch) break;
    }
  });
}

void ShapeQueue::add_oldest_batch() {
  Batch& batch = batches_.front();
  batch.reading.finish();
  for (std::size_t i = 0; i < batch.jobs.size(); ++i) {
    const Job& job = batch.jobs[i];
    if (i == batch.gprims.size()) batch.gprims.emplace_back(job.prim, job.kind, *job.outer, walk_.view);
    add(job, batch.gprims[i]);
    batch.gprims[i].data = {};
  }
  batches_.pop_front();
}

double ShapeQueue::refined_size(Gprim& gprim) {
  auto size = static_cast<double>(gprim.points());
  if (auto* mesh = std::get_if<MeshData>(&gprim.data); mesh && mesh->scheme != UsdGeomTokens->none) {
    if (!level_) level_ = walk_.level();
    mesh->level = *level_;
    size = std::ldexp(size, 2 * *level_);
  }
  return size;
}

/// It is dressed all the same, into no object. That shows which inherited primvars tell its prototype's copies apart,
/// and gives the still scene its textures and materials, which then serve every frame.
void ShapeQueue::leave_to_frames(const Job& job, Gprim& gprim) {
  walk_.movers->read_anew(job.prim, Movers::Role::shape, *job.parent);
  for (const TfToken& name : {TfToken("displayColor"), TfToken("displayOpacity")})
    gprim.inherited.primvars.find(name);  // It may have no faces yet.
  refined_size(gprim);
  ShapeDrain nowhere(walk_.sink);
  Diagnostics for_the_frames;
  const Destination to{nowhere, for_the_frames, ObjectId::world, {}, gprim.path, gprim.double_sided};
  PrimWardrobe wardrobe(*this, gprim, job.verdict, to);
  try {
    add_data(gprim, wardrobe, to);
  } catch (const BadArrays&) {
    return;  // Each frame in which they are bad says so.
  }
}

void ShapeQueue::add(const Job& job, Gprim& gprim) {
  if (walk_.movers && walk_.movers->is_read_anew(gprim)) return leave_to_frames(job, gprim);
  Diagnostics& diagnostics = walk_.diagnostics;
  if (job.verdict.is_chosen) {
    for (const auto& [kind, message, where, count] : gprim.findings.entries())
      diagnostics.report(kind, where, message, count);
  }
  const bool is_rigid = walk_.movers && gprim.inherited.moves();
  if (gprim.data.index() == 0 || (!is_rigid && is_collapsed(gprim.keys))) return;
  const double size = refined_size(gprim);

  const std::size_t known_findings = diagnostics.entries().size();
  try {
    const auto fill = [&](Group& group, const Transform& transform) {
      const Destination to{walk_.sink, diagnostics, group.open(walk_.sink), transform, gprim.path, gprim.double_sided};
      PrimWardrobe wardrobe(*this, gprim, job.verdict, to);
      try {
        add_data(gprim, wardrobe, to);
      } catch (const BadArrays& error) {
        if (job.verdict.is_chosen) diagnostics.report(Finding::damaged_file, {gprim.path}, error.what());
      }
      if (wardrobe.was_worn()) group.count(size);
    };
    if (is_rigid) {
      Group object(gprim.path);
      fill(object, {});
      object.close(walk_.sink);
      walk_.movers->place(job.prim, gprim.inherited, object, *job.parent);
    } else {
      job.parent->place(walk_.sink, gprim.path, gprim.keys, fill);
    }
  } catch (const Error& error) {
    throw Error(Location{gprim.path}, "{}", error.what());
  }
  if (diagnostics.entries().size() > known_findings) diagnostics.locate(known_findings, {gprim.path});
}

}  // namespace motu::usd
