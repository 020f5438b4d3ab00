#include "load/frame_loader.h"

#include <malloc.h>

#include <unordered_set>

#include "load/identity.h"
#include "load/shared_scene.h"
#include "load/usd_source.h"
#include "motu/scene_edit.h"
#include "scene/scene_data.h"

namespace motu {
namespace {

/// A pattern is idle only if it is so in both parts of the scene. Its message may go on with the names near it.
std::string_view idle_pattern(const Diagnostics::Entry& finding) {
  const std::size_t end = finding.message.find("\" matches no ");
  return std::string_view(finding.message).substr(0, end == std::string::npos ? 0 : end);
}

/// Both parts have read the cameras, and some of the same layers and materials, so what both say counts once.
Diagnostics joined_findings(const Diagnostics& still, const Diagnostics& frame) {
  std::unordered_set<std::string_view> said, idle_in_frame;
  for (const Diagnostics::Entry& entry : frame.entries()) idle_in_frame.insert(idle_pattern(entry));
  Diagnostics all;
  for (const Diagnostics::Entry& entry : still.entries()) {
    said.insert(entry.message);
    if (idle_pattern(entry).empty() || idle_in_frame.contains(idle_pattern(entry)))
      all.report(entry.kind, entry.first_seen, entry.message, entry.count);
  }
  for (const Diagnostics::Entry& entry : frame.entries())
    if (idle_pattern(entry).empty() && !said.contains(entry.message))
      all.report(entry.kind, entry.first_seen, entry.message, entry.count);
  return all;
}

/// `assembly` is null if the frame has no geometry of its own.
SceneSummary summary_of_frame(const SceneData& frame, const PackedScene* assembly, const Outline& outline) {
  SceneSummary all = frame.packed->summary;
  all.materials = outline.material_count();
  all.textures = outline.texture_count();
  all.lights += outline.lights().size() - frame.packed->directory.lights.count;
  if (!assembly) return all;

  const SceneSummary& own = assembly->summary;
  const bool was_empty = all.lower == all.upper;
  add_counts(own.unique, 1, all.unique);
  add_counts(own.instanced, 1, all.instanced);
  using Bytes = SceneSummary::Bytes;
  for (const auto kind :
       {&Bytes::nodes, &Bytes::geometry, &Bytes::attributes, &Bytes::instances, &Bytes::lights, &Bytes::directory})
    all.bytes.*kind += own.bytes.*kind;
  all.lights += own.lights;
  all.moves |= own.moves;
  all.object_names.insert(all.object_names.end(), own.object_names.begin(), own.object_names.end());
  if (own.lower == own.upper) return all;
  Bounds bounds{own.lower, own.upper};
  if (!was_empty) bounds.grow({all.lower, all.upper});
  all.lower = bounds.lower;
  all.upper = bounds.upper;
  return all;
}

}  // namespace

void FrameLoader::add_frame(const LoadOptions& options, LoadedScene& loaded) {
  const std::shared_ptr<void> cores = options.sharer ? options.sharer->borrow_cores() : nullptr;
  malloc_trim(0);  // What the last frame has freed.
  UsdOptions usd = usd_options(options);
  usd.check = nullptr;
  usd.frame = options.frame;
  usd.only_still = false;
  usd.only_animation = &animation_;

  Scene& scene = loaded.scene.value();
  SceneEdit edit(scene);
  Diagnostics findings;
  UsdImport imported;
  const auto fill = [&](SceneSink& sink) {
    KnownLooks::Filter known(looks_, sink);
    Refiner refiner(known, findings, options.refinement);
    InputRelay log(options.will_use);
    imported = import_usd(source_.file(), refiner, findings, log, usd);
    refiner.finish();
  };
  const ObjectId root = edit.add_assembly("(animated)", fill, findings);
  animation_.scopes[0].movers.empty() ? edit.remove(root) : void(edit.add_instance(root, {}));
  for (const auto& [id, material] : imported.changed_materials) edit.set_material(id, material);
  edit.commit();

  if (animation_.changes_settings) {
    std::swap(loaded.settings, imported.settings);
    std::swap(loaded.settings.inputs, imported.settings.inputs);
  }
  // Some only this frame reads, such as one picture of a sequence. Both lists are in order.
  std::vector<std::filesystem::path> own_inputs, &inputs = loaded.settings.inputs;
  std::ranges::set_difference(imported.settings.inputs, inputs, std::back_inserter(own_inputs));
  if (loaded.identity) add_frame_files(own_inputs, {}, *loaded.identity);
  inputs.insert(inputs.end(), own_inputs.begin(), own_inputs.end());
  loaded.findings = joined_findings(loaded.findings, findings);
  const auto data = std::make_shared<SceneData>(scene.data());
  data->cameras = loaded.settings.cameras;
  data->frame_summary = std::make_shared<const SceneSummary>(
      summary_of_frame(*data, data->home_of_object(static_cast<std::uint32_t>(root)), Outline(scene)));
  scene = Scene(data);
}

}  // namespace motu
