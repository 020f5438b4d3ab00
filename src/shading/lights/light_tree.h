// Chooses a local light by descending a tree of clusters (Conty and Kulla 2018).
#pragma once
#include "math/sampler.h"
#include "packed/light_records.h"
#include "shading/lights/light_sample.h"
#include "shading/lights/record_reader.h"

namespace motu::inline MOTU_TARGET {

/// Estimates the irradiance from a cluster. It is zero only if none of its lights can reach the receiver.
/// The normals are bounded by a ball rather than a cone, which makes both cosines plain dot products.
MOTU_FN Float cluster_importance(const LightTreeTable& tree, const RecordReader<LightNode>& node,
                                 const Receiver& receiver) {
  const UInt x_y = node(&LightNode::half_x_y), z_power = node(&LightNode::half_z_power);
  const Vec3 half{as_float(x_y & 0xffff0000u), as_float(x_y << 16), as_float(z_power & 0xffff0000u)};
  const UInt normals = node(&LightNode::normals);
  const auto byte = [&](int shift) { return to_float(as_int(normals << shift) >> 24); };
  const Vec3 axis{byte(0), byte(8), byte(16)};

  const Vec3 to_centre =
      node(&LightNode::centre) - (receiver.position.coarse - broadcast(tree.anchor)) - receiver.position.fine;
  const Float farthest = length(abs(to_centre) + half), per_farthest = 1.f / farthest;
  // The greatest heights over the box, of the receiver above an emitter and of an emitter above the receiver.
  const Float emitter_cos = (dot(abs(axis), half) - dot(axis, to_centre)) * per_farthest + byte(24);
  const Float receiver_cos = (dot(abs(receiver.normal), half) + dot(receiver.normal, to_centre)) * per_farthest +
                             select(dot(receiver.normal, receiver.normal) == 0.f, 1.f, 0.f);
  // Some of the cluster's size keeps it from starving its sibling when the receiver is near its centre.
  const Float distance2 = max(dot(to_centre, to_centre) + (1.f / 32) * dot(half, half), 1e-30f);
  const Float importance = as_float(z_power << 16) * min(emitter_cos, 127.f) * receiver_cos / distance2;
  return select((emitter_cos > 0.f) & (receiver_cos > 0.f), importance, 0.f);
}

MOTU_FN Float root_importance(const LightTreeTable& tree, int root, const Receiver& receiver) {
  if (tree.root_count == 1) return 1.f;
  return cluster_importance(tree, RecordReader(tree.nodes[tree.roots[root]]), receiver);
}

/// The probabilities of stepping to node `first` and to its sibling; both 0 if neither can reach the receiver.
MOTU_FN Vec2 sibling_shares(const LightTreeTable& tree, Int first, const Receiver& receiver, Mask active) {
  const Float a = cluster_importance(tree, RecordReader(tree.nodes, first, active), receiver);
  const Float b = cluster_importance(tree, RecordReader(tree.nodes + 1, first, active), receiver);
  return {share_of(a, a + b), share_of(b, a + b)};
}

/// The tree must have a root. `spare_bits` is any random word: it takes over when a deep descent has used `u` up.
MOTU_FN LightChoice choose_local_light(const LightTreeTable& tree, const Receiver& receiver, Float u, UInt spare_bits,
                                       Mask active) {
  Float importances[LightTreeTable::max_roots];
  for (int i = 0; i < tree.root_count; ++i) importances[i] = root_importance(tree, i, receiver);
  const LightChoice root = choose_by_weight(tree.root_count, u, [&](int i) { return importances[i]; });
  Int child = -1;
  for (int i = 0; i < tree.root_count; ++i) child = select(root.index == i, tree.nodes[tree.roots[i]].child, child);

  Float probability = root.probability;
  u = root.u;
  for (Mask inner = active & (child >= 0) & (probability > 0.f); any(inner);
       inner = inner & (child >= 0) & (probability > 0.f)) {
    spare_bits = mix_bits(spare_bits + 1u);
    u = select(probability < 0x1p-12f, unit_float(spare_bits), u);
    const Vec2 shares = sibling_shares(tree, child, receiver, inner);
    const Mask second = u >= shares.x;
    const Float share = select(second, shares.y, shares.x);
    u = min(select(second, u - shares.x, u) / share, float{below_one});
    probability = select(inner, probability * share, probability);
    child = select(inner, gather(tree.nodes, &LightNode::child, select(second, child + 1, child), inner), child);
  }
  return {-1 - child, select(active, probability, 0.f), u};
}

/// The probability that `choose_local_light` ends at the leaf `node`.
MOTU_FN Float leaf_probability(const LightTreeTable& tree, Int node, const Receiver& receiver, Mask active) {
  Float probability = 1.f;
  while (true) {
    const Int parent = gather(tree.nodes, &LightNode::parent, node, active);
    active = active & (parent >= 0);
    if (none(active)) break;
    const Int first = node & -2;
    const Vec2 shares = sibling_shares(tree, first, receiver, active);
    probability = select(active, probability * select(node == first, shares.x, shares.y), probability);
    node = select(active, parent, node);
  }
  Float total = 0.f, own = 0.f;
  for (int i = 0; i < tree.root_count; ++i) {
    const Float importance = root_importance(tree, i, receiver);
    total += importance;
    own = select(node == tree.roots[i], importance, own);
  }
  return probability * share_of(own, total);
}

}  // namespace motu::inline MOTU_TARGET
