#include "hydra/scene/instancing.h"

#include <pxr/base/tf/exception.h>

#include "usd/lights/ray_visibility.h"

namespace motu::hydra {
namespace {

/// Of the scene's 8 levels, one goes to the outermost instancer, and one to a gprim that moves.
constexpr int deepest_instancer = 6;
/// A point that is moved by itself takes about a kilobyte, and 30 times as long as packing it.
constexpr std::size_t few_points = 64, packed_for_one_move = 32, most_moved_points = 1 << 17;

/// With fewer, a level of instancing costs rays too little to give up editing for.
constexpr std::size_t many_points = 10'000;

/// What one set of points shows.
struct Members {
  VtIntArray indices;
  SdfPath name;
  std::vector<Body*> bodies;
  SdfPathVector instancers;
};

void carry(const Transform& outer, std::vector<Transform>& keys) {
  for (Transform& key : keys) key = outer * key;
}

/// After subdivision.
double points_in(const Geometry& geometry) {
  if (const auto* mesh = std::get_if<usd::MeshData>(&geometry)) return std::ldexp(mesh->points.size(), 2 * mesh->level);
  if (const auto* curves = std::get_if<usd::CurveData>(&geometry)) return static_cast<double>(curves->points.size());
  const auto* points = std::get_if<usd::PointData>(&geometry);
  return points ? static_cast<double>(points->points.size()) : 1;
}

/// Calls `visit(batch, path of its parent)` for each place where the instancer's points are, until that returns false.
template <class Visit>
bool visit_places(Prototype& within, InstancePath& path, const SdfPathVector& chain, std::size_t level,
                  const Visit& visit) {
  within.packed->has_moved_points = true;
  for (Batch& batch : within.batches) {
    if (batch.instancer != chain[level]) continue;
    if (level == 0 && !visit(batch, path)) return false;
    if (level == 0 || std::ranges::count(batch.prototype.batches, chain[level - 1], &Batch::instancer) == 0) continue;
    for (std::uint32_t copy = 0; copy < batch.place_of_copy.size(); ++copy) {
      path.push_back({batch.prototype.packed->object, copy});
      if (!visit_places(batch.prototype, path, chain, level - 1, visit)) return false;
      path.pop_back();
    }
  }
  return true;
}

/// The place of `value` in a rising list.
template <class List, class Value>
std::optional<std::uint32_t> place_in(const List& list, Value value) {
  const auto found = std::lower_bound(list.begin(), list.end(), value);
  if (found == list.end() || *found != value) return {};
  return static_cast<std::uint32_t>(found - list.begin());
}

void list_spares(Prototype& prototype, std::multimap<SdfPath, Prototype*>& spares) {
  for (Batch& batch : prototype.batches) {
    if (!batch.prototype.packed->has_moved_points) spares.emplace(batch.prototype.name, &batch.prototype);
    list_spares(batch.prototype, spares);
  }
}

/// Of one that is taken, with all that it shows.
void unlist_spares(const Prototype& prototype, std::multimap<SdfPath, Prototype*>& spares) {
  const auto [first, end] = spares.equal_range(prototype.name);
  spares.erase(std::find_if(first, end, [&](const auto& spare) { return spare.second == &prototype; }));
  for (const Batch& batch : prototype.batches) unlist_spares(batch.prototype, spares);
}

}  // namespace

bool Prototype::operator==(const Prototype& other) const {
  return bodies == other.bodies && inherited == other.inherited && batches == other.batches;
}

bool Batch::operator==(const Batch& other) const {
  return instancer == other.instancer && revision == other.revision && indices == other.indices &&
         places == other.places && prototype == other.prototype;
}

SdfPathVector Instancing::chain_of(const SdfPath& instancer) const {
  SdfPathVector chain{instancer};
  for (auto found = instancers_.find(instancer); found != instancers_.end(); found = instancers_.find(chain.back())) {
    const SdfPath& parent = found->second.parent;
    if (parent.IsEmpty() || std::ranges::count(chain, parent) > 0) break;
    chain.push_back(parent);
  }
  return chain;
}

void Instancing::outdate(const SdfPath& instancer) { outdated_roots_.insert(chain_of(instancer).back()); }

void Instancing::join(Body& body) {
  members_[body.instancer][body.path] = &body;
  outdate(body.instancer);
}

void Instancing::leave(Body& body) {
  const auto members = members_.find(body.packed_instancer);
  members->second.erase(body.path);
  if (members->second.empty()) members_.erase(members);
  outdate(body.packed_instancer);
}

void Instancing::reconsider(const Body& body) {
  for (const SdfPath& path : chain_of(body.instancer))
    if (instancers_.contains(path) && !instancers_.at(path).primvars.empty()) outdate(path);
}

void Instancing::revise(const SdfPath& path, std::optional<Instancer> now, bool may_have_other_indices,
                        const Packer& packer) {
  const auto old = instancers_.find(path);
  const bool is_known = old != instancers_.end();
  if (may_have_other_indices || !is_known || !now || !now->hands_down_the_same(old->second) ||
      now->keys != old->second.keys) {
    outdate(path);
  }
  if (!now) {
    instancers_.erase(path);
    return;
  }
  std::optional<std::vector<int>> moved;
  if (is_known && now->fault.empty()) {
    moved = now->moved_points(old->second, std::max(few_points, now->point_count / packed_for_one_move));
  }
  if (is_known) now->revision = old->second.revision;
  const bool changes_parent = !is_known || now->parent != old->second.parent;
  Instancer& kept = instancers_[path] = *std::move(now);
  if (changes_parent) outdate(path);
  if (moved && (moved->empty() || move_points(path, *moved, packer))) return;
  ++kept.revision;
  outdate(path);
}

bool Instancing::move_points(const SdfPath& path, std::span<const int> points, const Packer& packer) {
  const SdfPathVector chain = chain_of(path);
  const auto root = roots_.find(chain.back());
  if (root == roots_.end()) return false;
  const Instancer& instancer = instancers_.at(path);
  const Outline outline = packer.shop.outline();
  const std::size_t limit = std::max(few_points, instancer.point_count / packed_for_one_move);
  std::vector<std::pair<InstancePath, std::vector<Transform>>> moves;

  const auto list_moves = [&](const Batch& batch, const InstancePath& parent) {
    if (!batch.has_rising_indices) return false;
    for (const int point : points) {
      const std::optional<std::uint32_t> place = place_in(batch.indices, point);
      if (!place || (!batch.places.empty() && !place_in(batch.places, *place))) continue;
      const std::optional<std::uint32_t> copy = place_in(batch.place_of_copy, *place);
      if (!copy || moves.size() == limit) return false;
      auto& [instance, keys] = moves.emplace_back(parent, std::vector<Transform>());
      instance.push_back({batch.prototype.packed->object, *copy});
      instancer.keys_of(point, keys);
      if (parent.empty()) carry(root->second.keys[0], keys);
      if (!can_place(keys) || !outline.has(instance)) return false;
    }
    return true;
  };
  InstancePath outermost;
  if (!root->second.is_flat()) outermost.push_back({root->second.contents.packed->object, 0});
  if (!visit_places(root->second.contents, outermost, chain, chain.size() - 1, list_moves)) return false;
  // Now and then they are packed again, which bounds what they take.
  if (moved_points_ += moves.size(); moved_points_ > most_moved_points) {
    moved_points_ = 0;
    return false;
  }
  for (const auto& [instance, keys] : moves) packer.shop.edit().set_transform(instance, keys);
  return true;
}

void Instancing::plan(const SdfPath& path, const Inherited& inherited, int depth, const Children& children,
                      const Packer& packer, std::vector<Batch>& batches) const {
  const Instancer& instancer = instancers_.at(path);
  const Location where{path.GetString()};
  const auto refuse = [&](const std::string& why) { packer.shop.findings().report(Finding::unsupported, where, why); };
  if (!instancer.is_visible) return;
  if (!instancer.fault.empty()) return refuse(instancer.fault);
  if (depth > deepest_instancer) return refuse(fmt::format("instancers are nested over {} deep", deepest_instancer));

  std::vector<Members> groups;
  std::multimap<std::pair<std::size_t, int>, std::size_t> by_start;
  const auto group_of = [&](const SdfPath& member) -> Members& {
    VtIntArray indices;
    try {
      indices = instancer.delegate->GetInstanceIndices(path, member);
    } catch (const TfBaseException& error) {  // UsdImagingDelegate may keep a prim that has expired.
      refuse(error.what());
    }
    const std::pair start(indices.size(), indices.empty() ? 0 : indices[0]);
    for (auto [each, end] = by_start.equal_range(start); each != end; ++each)
      if (groups[each->second].indices == indices) return groups[each->second];
    by_start.emplace(start, groups.size());
    return groups.emplace_back(indices, member);
  };
  if (const auto members = members_.find(path); members != members_.end())
    for (const auto& [member, body] : members->second) group_of(member).bodies.push_back(body);
  for (auto [child, end] = children.equal_range(path); child != end; ++child)
    group_of(child->second).instancers.push_back(child->second);

  std::set<TfToken> wanted;
  if (!instancer.primvars.empty()) want_primvars(path, children, packer, wanted);
  for (const Members& group : groups) {
    if (group.indices.empty()) continue;
    if (const auto [low, high] = std::ranges::minmax(group.indices);
        low < 0 || std::cmp_greater_equal(high, instancer.point_count)) {
      refuse(fmt::format("there are {} positions; expected one for each instance, up to the index {}",
                         instancer.point_count, low < 0 ? low : high));
      continue;
    }
    double points = 0;
    for (const Body* body : group.bodies) points += points_in(body->geometry);
    for (const SdfPath& child : group.instancers) points += static_cast<double>(instancers_.at(child).point_count);
    for (Variant& variant :
         variants_of(instancer, group.indices, inherited, wanted, points, where, packer.shop.findings())) {
      Prototype prototype{.name = group.name, .inherited = std::move(variant.inherited)};
      for (Body* body : group.bodies) prototype.bodies.emplace_back(body, body->revision);
      for (const SdfPath& child : group.instancers)
        plan(child, prototype.inherited, depth + 1, children, packer, prototype.batches);
      if (!prototype.bodies.empty() || !prototype.batches.empty())
        batches.push_back({path, instancer.revision, group.indices, std::move(variant.places), std::move(prototype)});
    }
  }
}

void Instancing::want_primvars(const SdfPath& instancer, const Children& children, const Packer& packer,
                               std::set<TfToken>& wanted) const {
  const auto want = [&](const TfTokenVector& names) { wanted.insert(names.begin(), names.end()); };
  want(usd::ray_visibility_primvars());
  if (const auto members = members_.find(instancer); members != members_.end()) {
    for (const auto& [path, body] : members->second)
      for (const SdfPath& material : body->materials) want(packer.closet.primvars_of(material));
  }
  for (auto [child, end] = children.equal_range(instancer); child != end; ++child)
    want_primvars(child->second, children, packer, wanted);
}

void Instancing::pack(Prototype& prototype, Spares& spares, const Packer& packer, const Transform* into_world) {
  for (auto [spare, end] = spares.equal_range(prototype.name); spare != end; ++spare) {
    Prototype& old = *spare->second;
    if (old != prototype) continue;
    unlist_spares(old, spares);
    prototype = std::move(old);
    return;
  }
  for (Batch& batch : prototype.batches) {
    pack(batch.prototype, spares, packer);
    batches_[batch.prototype.packed->object] = &batch;
  }
  std::vector<Copy*> copies;
  prototype.packed = std::make_unique<Prototype::Packed>();
  for (const auto& [body, revision] : prototype.bodies)
    prototype.packed->copies.emplace_back(body, copies.emplace_back(&packer.prepare(*body, prototype.inherited)));

  const auto fill = [&](ObjectId parent) {
    for (std::size_t i = 0; i < copies.size(); ++i) packer.pack(*prototype.bodies[i].first, *copies[i], parent);
    SceneSink& sink = packer.shop.sink();
    std::vector<Transform> keys;
    for (Batch& batch : prototype.batches) {
      const Instancer& instancer = instancers_.at(batch.instancer);
      const VtIntArray& indices = batch.indices;
      const std::size_t count = batch.places.empty() ? indices.size() : batch.places.size();
      batch.has_rising_indices = std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end();
      batch.place_of_copy.reserve(count);
      std::size_t faults = 0;
      for (std::uint32_t i = 0; i < count; ++i) {
        const std::uint32_t place = batch.places.empty() ? i : batch.places[i];
        instancer.keys_of(indices[place], keys);
        if (into_world) carry(*into_world, keys);
        if (!can_place(keys)) {
          // A scale of zero is a common way to hide an instance.
          faults += keys[0].linear != Transform::scale({0, 0, 0}).linear;
          continue;
        }
        sink.add_instance(parent, batch.prototype.packed->object, keys);
        batch.place_of_copy.push_back(place);
      }
      if (batch.place_of_copy.empty()) sink.keep_object(batch.prototype.packed->object, static_cast<double>(count));
      if (faults > 0) {
        packer.shop.findings().report(Finding::fallback, {batch.instancer.GetString()},
                                      "an instance whose transform is flat, NaN or beyond 1e12 was left out", faults);
      }
    }
  };
  if (into_world) return fill(ObjectId::world);
  prototype.packed->object = packer.shop.make_object(prototype.name.GetString(), fill);
}

void Instancing::release(Prototype& prototype, const Packer& packer) {
  if (!prototype.packed) return;  // It has a new place.
  batches_.erase(prototype.packed->object);
  packer.shop.discard(prototype.packed->object);
  for (const auto& [body, copy] : prototype.packed->copies) packer.release(*body, *copy);
  for (Batch& batch : prototype.batches) release(batch.prototype, packer);
}

void Instancing::update_root(const SdfPath& path, const Children& children, const Packer& packer) {
  Root now{{.name = path}};
  if (const auto found = instancers_.find(path); found != instancers_.end() && found->second.parent.IsEmpty()) {
    now.keys = found->second.keys;
    if (can_place(now.keys)) plan(path, {}, 1, children, packer, now.contents.batches);
  }
  const auto found = roots_.find(path);
  if (found != roots_.end() && found->second.is_flat()) {
    if (found->second.keys == now.keys && found->second.contents == now.contents) return;
    throw Error("the instancer {} was packed into the world", path.GetString());
  }
  if (found != roots_.end() && found->second.contents == now.contents) {
    const InstancePath shown{{found->second.contents.packed->object, 0}};
    if (found->second.keys != now.keys && packer.shop.outline().has(shown))
      packer.shop.edit().set_transform(shown, now.keys);
    found->second.keys = std::move(now.keys);
    return;
  }
  auto old = roots_.extract(path);
  Spares spares;
  if (old) list_spares(old.mapped().contents, spares);
  if (!now.contents.batches.empty()) {
    const bool is_flat =
        !packer.expects_edits && now.keys.size() == 1 && instancers_.at(path).point_count >= many_points;
    pack(now.contents, spares, packer, is_flat ? now.keys.data() : nullptr);
    if (!is_flat) packer.shop.show(now.contents.packed->object, now.keys);
    roots_.emplace(path, std::move(now));
  }
  if (!old) return;
  packer.shop.withdraw(old.mapped().contents.packed->object);
  release(old.mapped().contents, packer);
}

void Instancing::update(const Packer& packer) {
  if (outdated_roots_.empty()) return;
  Children children;
  for (const auto& [path, instancer] : instancers_)
    if (!instancer.parent.IsEmpty()) children.emplace(instancer.parent, path);
  for (const SdfPath& path : std::exchange(outdated_roots_, {})) update_root(path, children, packer);
}

int Instancing::instance_id(const InstancePath& path) const {
  std::uint64_t id = 0;
  for (const InstanceStep& step : path) {
    const auto found = batches_.find(step.object);
    if (found == batches_.end()) continue;
    const Batch& batch = *found->second;
    id = id * batch.indices.size() + batch.place_of_copy.at(step.copy);
    if (id > INT_MAX) return -1;
  }
  return static_cast<int>(id);
}

}  // namespace motu::hydra
