#include "shading/lights/light_tree_builder.h"

#include <array>
#include <bit>
#include <cmath>
#include <span>

#include "bvh/split.h"

namespace motu {
namespace {

/// The top half of a float that is at least `value`, and that flush-to-zero leaves alone.
std::uint32_t high_half_above(double value) {
  const float normal = std::max(static_cast<float>(value), std::numeric_limits<float>::min());
  return (std::bit_cast<std::uint32_t>(normal) >> 16) + 1;
}

std::uint32_t pack_normals(const Bounds& normals) {
  const Vec3d exact = normals.centre() * 127.0, axis{std::round(exact.x), std::round(exact.y), std::round(exact.z)};
  const double radius = std::ceil(127 * length(normals.half()) + length(axis - exact));
  if (radius >= 127) return 127;  // The unit ball holds every normal.
  const auto byte = [](double value) { return static_cast<std::uint32_t>(static_cast<int>(value)) & 0xffu; };
  return byte(axis.x) << 24 | byte(axis.y) << 16 | byte(axis.z) << 8 | byte(radius);
}

LightNode pack_node(const LightCluster& cluster, double total_power, std::int32_t child, std::int32_t parent) {
  const Bounds& box = cluster.positions;
  const Vec3f centre = box.centre().as<float>();
  const auto half = [&](int axis) {
    return high_half_above(std::max(box.upper[axis] - centre[axis], centre[axis] - box.lower[axis]));
  };
  return {centre,
          half(0) << 16 | half(1),
          half(2) << 16 | high_half_above(cluster.power / total_power),
          pack_normals(cluster.normals),
          child,
          parent};
}

/// In the spirit of Conty and Kulla's heuristic: power, times extent, times the spread of directions that are lit.
/// The extent is the squared diagonal rather than the area, which is zero for a row of point lights.
double cost(const LightCluster& cluster) {
  if (cluster.power == 0) return 0;
  const Vec3d half = cluster.positions.half();
  return cluster.power * dot(half, half) * (1 + 3 * std::min(length(cluster.normals.half()), 1.0));
}

/// Reorders two or more leaves, and returns how many go to the first child.
std::size_t split(std::span<LightLeaf> leaves, int depth) {
  constexpr int bin_count = 12, max_uneven_depth = 48;
  Bounds centres;
  for (const LightLeaf& leaf : leaves) centres.grow(Bounds::at(leaf.bounds.positions.centre()));
  const Vec3d half = centres.half();
  const int axis = half.x >= std::max(half.y, half.z) ? 0 : half.y >= half.z ? 1 : 2;
  if (leaves.size() == 2 || half[axis] == 0 || depth > max_uneven_depth) return leaves.size() / 2;

  const auto bin_of = [&](const LightLeaf& leaf) {
    const double place = (leaf.bounds.positions.centre()[axis] - centres.lower[axis]) / half[axis];
    return std::min(static_cast<int>(place * (0.5 * bin_count)), bin_count - 1);
  };
  std::array<LightCluster, bin_count> bins;
  for (const LightLeaf& leaf : leaves) bins[bin_of(leaf)].grow(leaf.bounds);

  std::array<double, bin_count - 1> costs{};  // Of a cut after each bin. Neither end bin is empty.
  LightCluster below, above;
  for (int i = 0; i < bin_count - 1; ++i) {
    below.grow(bins[i]);
    above.grow(bins[bin_count - 1 - i]);
    costs[i] += cost(below);
    costs[bin_count - 2 - i] += cost(above);
  }
  const auto best = std::min_element(costs.begin(), costs.end()) - costs.begin();
  return std::partition(leaves.begin(), leaves.end(), [&](const LightLeaf& leaf) { return bin_of(leaf) <= best; }) -
         leaves.begin();
}

struct Builder {
  std::span<LightNode> nodes;
  double total_power;

  /// The 2 (n - 1) descendants of a node over n leaves go from `child` onwards.
  LightCluster build(std::span<LightLeaf> leaves, int node, int parent, int child, int depth) const {
    if (leaves.size() == 1) {
      nodes[node] = pack_node(leaves[0].bounds, total_power, -1 - leaves[0].light, parent);
      return leaves[0].bounds;
    }
    const std::size_t count = split(leaves, depth);
    LightCluster cluster, other;
    const auto first = [&] { cluster = build(leaves.first(count), child, node, child + 2, depth + 1); };
    const auto second = [&] {
      other = build(leaves.subspan(count), child + 1, node, child + 2 * static_cast<int>(count), depth + 1);
    };
    both(leaves.size(), first, second);
    cluster.grow(other);
    nodes[node] = pack_node(cluster, total_power, child, parent);
    return cluster;
  }
};

/// Opens the largest and brightest clusters, whose importance is the roughest guess, until the cut is full.
std::vector<std::int32_t> cut_roots(std::vector<LightNode>& nodes) {
  const auto urgency = [&](std::int32_t index) -> double {
    const LightNode& node = nodes[index];
    const auto high = [](std::uint32_t word) -> double { return std::bit_cast<float>(word & 0xffff0000u); };
    const Vec3d half{high(node.half_x_y), high(node.half_x_y << 16), high(node.half_z_power)};
    return node.child < 0 ? -1 : high(node.half_z_power << 16) * length(half);
  };
  std::vector<std::int32_t> roots{0};
  while (roots.size() < LightTreeTable::max_roots) {
    const auto opened = std::ranges::max_element(roots, {}, urgency);
    const std::int32_t child = nodes[*opened].child;
    if (child < 0) break;
    nodes[child].parent = nodes[child + 1].parent = -1;
    *opened = child;
    roots.push_back(child + 1);
  }
  return roots;
}

}  // namespace

LightTree build_light_tree(std::vector<LightLeaf> leaves) {
  if (leaves.empty()) return {};
  double total_power = 0;
  Bounds all;
  for (const LightLeaf& leaf : leaves) {
    total_power += leaf.bounds.power;
    all.grow(leaf.bounds.positions);
  }
  LightTree tree;
  if (length(all.centre()) > 4 * length(all.half())) tree.anchor = all.centre().as<float>();
  for (LightLeaf& leaf : leaves) {
    Bounds& box = leaf.bounds.positions;
    box = {box.lower - tree.anchor.as<double>(), box.upper - tree.anchor.as<double>()};
  }
  tree.nodes.resize(2 * leaves.size());  // Node 1 is unused, so that siblings start at even indices.
  Builder{tree.nodes, total_power}.build(leaves, 0, -1, 2, 0);
  tree.roots = cut_roots(tree.nodes);
  return tree;
}

}  // namespace motu
