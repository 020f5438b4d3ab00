// The CPU's way from hits to full lanes.
#pragma once
#include <numeric>
#include <vector>

#include "kernels/hit_words.h"
#include "kernels/trace.h"
#include "texture/lookup.h"

namespace motu::inline MOTU_TARGET {

/// Hits that go through the stages together, within the L1 cache.
struct HitChunk {
  static constexpr int max_hits = 64, max_packs = max_hits / lane_count;

  std::array<HitLanes, max_packs> lanes{};
  const std::int32_t* rows = nullptr;  ///< Of each hit.
  int count = 0;

  int packs() const { return (count + lane_count - 1) / lane_count; }
  Int rows_of(int pack) const { return load(rows + std::ptrdiff_t{pack} * lane_count); }
  Mask active(int pack) const { return first_lanes(count - pack * lane_count); }
};

/// Rows of a queue, with room to load a vector or look ahead at the end.
class Rows {
 public:
  explicit Rows(int capacity) : rows_(capacity + 16) {}

  void clear() { count_ = 0; }
  void push_back(std::int32_t row) { rows_[count_++] = row; }
  void append(Int rows, Mask active) {
    // Not in place: what lies beyond the end must stay rows that exist.
    std::int32_t kept[lane_count];
    store_active(kept, rows, active);
    for (int i = 0; i < count(active); ++i) push_back(kept[i]);
  }
  void resize(int count) { count_ = count; }
  std::int32_t* data() { return rows_.data(); }
  std::span<const std::int32_t> span() const { return std::span(rows_).first(count_); }
  int size() const { return count_; }
  /// Calls `use(Int rows, Mask active)`.
  template <class Use>
  void for_each_pack(const Use& use) const {
    for (int first = 0; first < count_; first += lane_count) use(load(&rows_[first]), first_lanes(count_ - first));
  }

 private:
  std::vector<std::int32_t> rows_;
  int count_ = 0;
};

/// The hits of a queue's rays, by row.
class HitBatches {
 public:
  HitBatches(const SceneView& scene, int capacity)
      : scene_(scene),
        hits_(capacity),
        shapes_(capacity),
        edited_shapes_(capacity),
        groups_(capacity),
        order_(capacity),
        group_ends_(scene.materials.shader_count + 1) {}

  Hit* hits() { return hits_.data(); }
  /// Null for a miss.
  const Shape* shape(int row) const { return shapes_[row]; }

  /// For this hit only.
  void set_material(int row, std::int32_t material) {
    shapes_[row] = &(edited_shapes_[row] = *shapes_[row]);
    edited_shapes_[row].material = material;
  }

  /// Call one of these after hits are written, before the rest.
  void find_shape(int row) {
    const Hit& hit = hits_[row];
    if (hit.leaf && scene_.geometry.edits.changes_shapes()) [[unlikely]] {
      shapes_[row] = &(edited_shapes_[row] = hit.shape(scene_.geometry));
      return;
    }
    shapes_[row] = hit.leaf ? &hit.packed_shape() : nullptr;
  }
  void find_shapes(int count) {
    for (int row = 0; row < count; ++row) {
      prefetch_hits(hits_.data(), row, count);
      find_shape(row);
    }
  }

  /// A counting sort by shader. Returns the misses.
  template <class RowRange>
  std::span<const std::int32_t> sort(const RowRange& rows) {
    std::ranges::fill(group_ends_, 0);
    for (const int row : rows) {
      const Shape* shape = shapes_[row];
      groups_[row] = shape ? 1 + scene_.materials.shader_index(shape->material, shape->color_texture >= 0) : 0;
      ++group_ends_[groups_[row]];
    }
    std::exclusive_scan(group_ends_.begin(), group_ends_.end(), group_ends_.begin(), 0);
    for (const int row : rows) order_.data()[group_ends_[groups_[row]]++] = row;
    order_.resize(group_ends_.back());
    return order_.span().first(group_ends_[0]);
  }

  /// Calls `use(shader, rows)` for the hits that were sorted last.
  template <class Use>
  void for_each_group(const Use& use) {
    for (std::size_t group = 1; group < group_ends_.size(); ++group) {
      use(scene_.materials.shaders[group - 1],
          order_.span().subspan(group_ends_[group - 1], group_ends_[group] - group_ends_[group - 1]));
    }
  }

  /// Likewise `use(shader, chunk)`.
  template <class Use>
  void for_each_shader(const Use& use) {
    for_each_group([&](const ShaderRecord& shader, std::span<const std::int32_t> rows) {
      for_each_chunk(rows, HitNeeds::of(scene_, shader), [&](const HitChunk& chunk) { use(shader, chunk); });
    });
  }

  /// `rows` lie in a `Rows`, and none is a miss.
  template <class Use>
  void for_each_chunk(std::span<const std::int32_t> rows, const HitNeeds& needs, const Use& use) {
    for (std::size_t first = 0; first < rows.size(); first += HitChunk::max_hits) {
      chunk_.rows = &rows[first];
      chunk_.count = static_cast<int>(std::min<std::size_t>(HitChunk::max_hits, rows.size() - first));
      read_chunk(needs);
      use(chunk_);
    }
  }

 private:
  template <class Words, class Lanes>
  static void transpose(const Words& from, Lanes& to, int lane) {
    const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(Words) / 4>>(from);
    MOTU_UNROLL
    for (std::size_t word = 0; word < words.size(); ++word) {
      std::memcpy(reinterpret_cast<std::byte*>(&to) + word * sizeof(Float) + lane * sizeof(float), &words[word],
                  sizeof(float));
    }
  }

  [[gnu::flatten, gnu::noinline]] void read_chunk(const HitNeeds needs) {
    constexpr int ahead = 4;
    for (int i = 0; i < chunk_.count; ++i) {
      const Hit& later = hits_[chunk_.rows[i + ahead]];
      for (int line = 0; line < 3 && later.leaf; ++line) __builtin_prefetch(later.leaf + line * line_bytes);
      __builtin_prefetch(later.path[0]);
      __builtin_prefetch(&hits_[chunk_.rows[i + 2 * ahead]]);

      const HitWords words = read_hit(scene_, hits_[chunk_.rows[i]], *shapes_[chunk_.rows[i]], needs);
      HitLanes& lanes = chunk_.lanes[i / lane_count];
      const int lane = i % lane_count;
      transpose(words.place, lanes.place, lane);
      if (needs.lamp) transpose(words.lamp, lanes.lamp, lane);
      if (needs.controls) transpose(words.controls, lanes.controls, lane);
      if (needs.interior) transpose(words.interior, lanes.interior, lane);
      if (needs.cut_out) transpose(words.cut_out, lanes.cut_out, lane);
      if (needs.cut_out && scene_.textures.has_solids) transpose(words.in_object, lanes.in_object, lane);
      if (needs.later) transpose(words.later, lanes.later, lane);
      if (needs.coordinates) transpose(words.coordinates, lanes.coordinates, lane);
      if (needs.coordinates) prefetch_face(scene_.textures, words.coordinates.color_texture, words.coordinates.face);
      if (needs.derivatives) transpose(words.derivatives, lanes.derivatives, lane);
      if (needs.relief) transpose(words.relief, lanes.relief, lane);
    }
  }

  const SceneView& scene_;
  std::vector<Hit> hits_;
  std::vector<const Shape*> shapes_;
  std::vector<Shape> edited_shapes_;
  std::vector<int> groups_;
  Rows order_;
  std::vector<int> group_ends_;
  HitChunk chunk_;
};

}  // namespace motu::inline MOTU_TARGET
