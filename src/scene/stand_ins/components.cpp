#include "scene/stand_ins/components.h"

#include <meshoptimizer.h>

#include <numeric>

namespace motu::stand_in {
namespace {

int vertex_at(const QuadLeaf& leaf, int quad, int corner) { return leaf.corners()[quad] >> 4 * corner & 15; }

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0u); }

  /// The lowest member.
  std::uint32_t find(std::uint32_t i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }
  void join(std::uint32_t a, std::uint32_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace

bool owns_quad(const QuadLeaf& leaf, int quad, const Box& box) {
  const auto at = [&](int corner) { return to_float4(leaf.vertex(vertex_at(leaf, quad, corner))); };
  const Float4 point = 0.46f * at(0) + 0.1f * at(1) + 0.21f * at(2) + 0.23f * at(3);  // Off the lines of the cuts.
  return max3(max4(box.lower - point, point - box.upper)) <= 0;
}

float quad_area(const QuadLeaf& leaf, int quad) {
  const auto edge = [&](int to) {
    return (leaf.vertex(vertex_at(leaf, quad, to)) - leaf.vertex(vertex_at(leaf, quad, 0))).as<double>();
  };
  return static_cast<float>((length(cross(edge(1), edge(2))) + length(cross(edge(2), edge(3)))) / 2);
}

Components::Components(const std::byte* object, Ref root) {
  const auto for_each_quad_leaf = [&](const auto& visit) {
    std::uint32_t first = 0;
    for_each_leaf(object, root, [&](Ref ref, const Box& box) {
      if (kind_of(ref) != Kind::quads) return;
      const auto& leaf = *reinterpret_cast<const QuadLeaf*>(object + byte_offset(ref));
      visit(ref, leaf, box, first);
      first += leaf.vertex_count;
    });
  };
  std::vector<Vec3f> positions;
  for_each_quad_leaf([&](Ref ref, const QuadLeaf& leaf, const Box&, std::uint32_t first) {
    leaves_.emplace_back(ref, first);
    for (int i = 0; i < leaf.vertex_count; ++i) positions.push_back(leaf.vertex(i) + Vec3f{0, 0, 0});  // No -0.
  });
  if (positions.empty()) return;
  std::ranges::sort(leaves_);
  of_vertex_.resize(positions.size());
  const std::size_t welded = meshopt_generateVertexRemap(of_vertex_.data(), nullptr, positions.size(), positions.data(),
                                                         positions.size(), sizeof(Vec3f));
  positions = std::vector<Vec3f>();

  DisjointSets sets(welded);
  for_each_quad_leaf([&](Ref, const QuadLeaf& leaf, const Box&, std::uint32_t first) {
    for (int quad = 0; quad < leaf.quad_count; ++quad)
      for (int k = 1; k < 4; ++k)
        sets.join(of_vertex_[first + vertex_at(leaf, quad, 0)], of_vertex_[first + vertex_at(leaf, quad, k)]);
  });
  std::vector<std::uint32_t> numbers(welded);
  for (std::uint32_t i = 0; i < welded; ++i) {
    const std::uint32_t lowest = sets.find(i);
    numbers[i] = lowest == i ? static_cast<std::uint32_t>(components_.size()) : numbers[lowest];
    ++(lowest == i ? components_.emplace_back() : components_[numbers[i]]).vertices;
  }
  for (std::uint32_t& vertex : of_vertex_) vertex = numbers[vertex];

  for_each_quad_leaf([&](Ref, const QuadLeaf& leaf, const Box& box, std::uint32_t first) {
    for (int quad = 0; quad < leaf.quad_count; ++quad) {
      if (!owns_quad(leaf, quad, box)) continue;
      Component& component = components_[of_vertex_[first + vertex_at(leaf, quad, 0)]];
      component.area += quad_area(leaf, quad);
      component.triangles += vertex_at(leaf, quad, 2) == vertex_at(leaf, quad, 3) ? 1 : 2;
    }
  });
}

const std::uint32_t* Components::of_leaf(Ref leaf) const {
  return &of_vertex_[std::ranges::lower_bound(leaves_, std::pair(leaf, 0u))->second];
}

}  // namespace motu::stand_in
