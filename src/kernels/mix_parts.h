// The CPU's step from hits on mixes to hits on their parts, between tracing and sorting.
#pragma once
#include <ranges>

#include "kernels/hit_batches.h"
#include "kernels/vertex.h"
#include "shading/materials/mix.h"

namespace motu::inline MOTU_TARGET {

class MixParts {
 public:
  explicit MixParts(int capacity) : mixed_(capacity), materials_(capacity) {}

  /// Leaves no mix among the materials of the hits in `rows`, and weighs their paths by the choices.
  template <class RowRange>
  [[gnu::noinline]] void choose(const SceneView& scene, HitBatches& batches, const PathQueue& paths,
                                const RowRange& rows) {
    keep_mixed(scene, batches, rows);
    for (int level = 0; mixed_.size() > 0; ++level) {
      batches.sort(mixed_.span());
      batches.for_each_group([&](ShaderRecord shader, std::span<const std::int32_t> group) {
        shader.relief = ReliefKind::none;  // That is for its parts.
        choose_once({scene, shader, paths, level}, batches, group);
      });
      keep_mixed(scene, batches, mixed_.span());
    }
  }

 private:
  struct Step {
    const SceneView& scene;
    const ShaderRecord& shader;
    const PathQueue& paths;
    int level;  ///< Of the mix, within those around it.
  };

  /// `rows` may be `mixed_` itself.
  template <class RowRange>
  void keep_mixed(const SceneView& scene, const HitBatches& batches, const RowRange& rows) {
    const MaterialTable& table = scene.materials;
    mixed_.clear();
    for (const int row : rows) {
      const Shape* shape = batches.shape(row);
      if (!shape || table.shaders[table.shader_index(shape->material, false)].type != MaterialType::mix) continue;
      mixed_.push_back(row);
      materials_[row] = shape->material;
    }
  }

  void choose_once(const Step& step, HitBatches& batches, std::span<const std::int32_t> rows) {
    if (step.shader.textured_slots == 0) {  // The surface need not be read.
      for (std::size_t first = 0; first < rows.size(); first += lane_count)
        choose_pack(step, batches, &rows[first], first_lanes(static_cast<int>(rows.size() - first)), nullptr);
      return;
    }
    batches.for_each_chunk(rows, HitNeeds::of(step.scene, step.shader), [&](const HitChunk& chunk) {
      for (int pack = 0; pack < chunk.packs(); ++pack)
        choose_pack(step, batches, chunk.rows + pack * lane_count, chunk.active(pack), &chunk.lanes[pack]);
    });
  }

  /// `hit` is needed only for a textured amount.
  void choose_pack(const Step& step, HitBatches& batches, const std::int32_t* rows, Mask active, const HitLanes* hit) {
    const auto& [scene, shader, paths, level] = step;
    Vertex vertex;
    vertex.index = load(rows);
    vertex.active = active;
    const Int mix = gather(materials_.data(), vertex.index, active);
    if (hit) {
      begin_vertex(scene, shader, paths, *hit, vertex);
      texture_vertex(scene, shader, *hit, vertex);
    } else {
      vertex.state = paths.state.gather_from(vertex.index, active);
      read_material(
          scene.materials, shader, mix, -1, [](Int, bool, Mask) { return splat(0.f); }, active, vertex.material);
    }
    // Textures have this dimension's numbers from -1 up.
    const Float u = vertex.state.sampler.get1(dimension_at(vertex.state, dimension::texture, -2 - level));
    const MixChoice choice = choose_part(scene.materials, {shader, vertex.material}, mix, u, active);

    std::int32_t parts[lane_count];
    float weights[3][lane_count];
    store(parts, choice.material);
    for (int channel = 0; channel < 3; ++channel) store(weights[channel], choice.weight[channel]);
    constexpr int throughput = offsetof(PathState, throughput) / sizeof(Float);
    for (int lane = 0; lane < count(active); ++lane) {
      batches.set_material(rows[lane], parts[lane]);
      for (int channel = 0; channel < 3; ++channel)
        paths.state.column(throughput + channel)[rows[lane]] *= weights[channel][lane];
    }
  }

  Rows mixed_;
  std::vector<std::int32_t> materials_;  ///< By row.
};

}  // namespace motu::inline MOTU_TARGET
