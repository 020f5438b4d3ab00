#include "hydra/scene/packer.h"

#include <pxr/base/tf/exception.h>

#include "usd/lights/ray_visibility.h"

namespace motu::hydra {
namespace {

/// Makes the parts of one copy. A rehearsal finds their appearances, and makes no shape.
class Fitting final : public usd::Wardrobe {
 public:
  Fitting(const Packer& packer, Body& body, Copy& copy, bool is_rehearsal)
      : packer_(packer),
        body_(body),
        copy_(copy),
        is_rehearsal_(is_rehearsal),
        reader_(*body.delegate, body.path, packer.shutter) {}

  void run(SceneSink& sink, ObjectId parent) {
    const usd::Destination to{.sink = sink,
                              .diagnostics = packer_.shop.findings(),
                              .parent = parent,
                              .parent_from_shape = copy_.packed_at,
                              .path = body_.path.GetString(),
                              .double_sided = body_.is_double_sided,
                              .keeps_face_ids = true};
    const auto add = [&]<class Data>(const Data& data) {
      if constexpr (std::same_as<Data, std::monostate>) {
        throw Error("{}", body_.fault);
      } else if constexpr (std::same_as<Data, usd::Lamp>) {
        add_lamp(data, sink, parent);
      } else {
        usd::add_gprim(data, *this, to);
      }
    };
    std::visit(add, body_.geometry);
  }

 private:
  usd::Primvar primvar(const TfToken& name) override {
    const usd::Primvar& own = (*asked_)[name] = reader_.primvar(name);
    const auto inherited = copy_.inherited.primvars.find(name);
    return own.empty() && inherited != copy_.inherited.primvars.end() ? inherited->second : own;
  }

  usd::Primvar any_uv_set() override { return body_.shape_primvars[any_uv_set_name] = reader_.any_uv_set(); }

  const usd::BoundLook& bind(int subset, const usd::PrimvarLookup& primvars) override {
    asked_ = &body_.look_primvars;
    look_ = packer_.closet.wear(body_.materials[subset + 1], primvars, packer_.shop);
    asked_ = &body_.shape_primvars;
    return look_->bound;
  }

  bool wants(int subset, const usd::BoundLook& look) override {
    asked_ = &body_.look_primvars;
    Appearance appearance = look.appearance;
    if (appearance.emission) appearance.emission->two_sided |= body_.is_double_sided;
    appearance.visibility = visibility();
    appearance.lit_by = packer_.lights.lit_by(body_.categories, copy_.inherited.categories);
    if (body_.is_light) packer_.lighting.make_emit(body_, packer_.shutter, copy_.packed_at, appearance, packer_.shop);
    asked_ = &body_.shape_primvars;
    copy_.parts.push_back({.body = &body_,
                           .subset = subset,
                           .look = look_,
                           .appearance = appearance,
                           .needs = look.needs,
                           .look_revision = look_->revision,
                           .has_surface = appearance.visibility.any()});
    return !is_rehearsal_;
  }

  void complete(int /*subset*/, usd::PtexFaces faces, Appearance& appearance) override {
    Part& part = copy_.parts.back();
    const std::string_view name = appearance.name;
    appearance = part.appearance;
    appearance.name = name;
    if (!packer_.displaces) appearance.displacement.reset();
    if (const auto* mesh = std::get_if<usd::MeshData>(&body_.geometry)) {
      if (!faces_[faces]) faces_[faces] = std::make_shared<const usd::AuthoredFaces>(mesh->face_sizes, faces);
      part.faces = faces_[faces];
    }
    packer_.shop.claim(part, appearance);
  }

  Visibility visibility() {
    try {
      return usd::ray_visibility([&](const TfToken& name) { return primvar(name).values; });
    } catch (const Error& error) {
      packer_.shop.findings().report(Finding::damaged_file, {body_.path.GetString()}, error.what());
      return {};
    }
  }

  void add_lamp(const usd::Lamp& lamp, SceneSink& sink, ObjectId parent) {
    NewShape shape = lamp.shape(packer_.lighting.black(packer_.shop), copy_.packed_at);
    Part& part = copy_.parts.emplace_back(Part{.body = &body_, .appearance = shape.appearance});
    if (is_rehearsal_) return;
    shape.appearance.name = body_.path.GetString();
    packer_.shop.claim(part, shape.appearance);
    const auto& [geometry, transform] = static_cast<const PlacedGeometry&>(shape);
    if (const auto* mesh = std::get_if<Mesh>(&geometry)) sink.add_mesh(parent, *mesh, transform, shape.appearance);
    if (const auto* disk = std::get_if<Disk>(&geometry))
      sink.add_disk(parent, disk->radius, transform, shape.appearance);
    if (const auto* sphere = std::get_if<Sphere>(&geometry))
      sink.add_sphere(parent, sphere->radius, transform, shape.appearance);
  }

  const Packer& packer_;
  Body& body_;
  Copy& copy_;
  bool is_rehearsal_;
  PrimReader reader_;
  Primvars* asked_ = &body_.shape_primvars;
  std::shared_ptr<WornLook> look_;
  std::map<usd::PtexFaces, std::shared_ptr<const usd::AuthoredFaces>> faces_;
};

void fit(const Packer& packer, Body& body, Copy& copy, ObjectId parent) {
  Diagnostics& findings = packer.shop.findings();
  const Location where{body.path.GetString()};
  const std::size_t known = findings.entries().size();
  try {
    Fitting(packer, body, copy, /*is_rehearsal=*/false).run(packer.shop.sink(), parent);
  } catch (const Error& error) {
    findings.report(Finding::unsupported, where, error.what());
  } catch (const TfBaseException& error) {  // UsdImagingDelegate may keep a prim that has expired.
    findings.report(Finding::damaged_file, where, error.what());
  }
  findings.locate(known, where);
}

template <class Visit>
void for_each_shape(const Part& part, const Visit& visit) {
  for (const Part::Run& run : part.shapes)
    for (std::uint32_t id = run.first; id < run.first + run.count; ++id) visit(ShapeId{id});
}

/// Whether edits of its shapes can make `now` of it.
bool can_become(const Part& part, const Part& now) {
  const Appearance &a = part.appearance, &b = now.appearance;
  const auto emitted = [](const Appearance& look) {
    return look.emission ? std::optional(look.emission->texture) : std::nullopt;
  };
  return part.subset == now.subset && part.needs == now.needs && a.alpha.value == b.alpha.value &&
         a.alpha.texture == b.alpha.texture && emitted(a) == emitted(b) &&
         ((!a.displacement && !b.displacement) || (part.look == now.look && part.look_revision == now.look_revision)) &&
         (part.has_surface || !b.visibility.any());
}

void change_into(Part& part, const Part& now, Workshop& shop) {
  const Appearance &old = part.appearance, &next = now.appearance;
  for_each_shape(part, [&](ShapeId shape) {
    if (old.material != next.material) shop.edit().set_material(shape, next.material);
    if (old.visibility != next.visibility) shop.edit().set_visibility(shape, next.visibility);
    if (old.lit_by != next.lit_by) shop.edit().set_lit_by(shape, next.lit_by);
    if (next.emission && !is_same(*old.emission, *next.emission)) shop.edit().set_emission(shape, *next.emission);
  });
  part.appearance = next;
  part.look = now.look;
  part.look_revision = now.look_revision;
}

bool has_many_shapes(const Body& body) { return std::holds_alternative<usd::PointData>(body.geometry); }

}  // namespace

Copy& Packer::prepare(Body& body, Inherited inherited, bool wants_object) const {
  Copy& copy = body.copies.emplace_back(Copy{std::move(inherited)});
  if (!body.is_visible) return copy;  // Its prototype is packed again while it is hidden.
  if (!can_place(body.keys)) {
    shop.findings().report(Finding::fallback, {body.path.GetString()},
                           "a prim whose transform is flat, NaN or beyond 1e12 was left out");
  } else if (wants_object || body.keys.size() > 1) {
    copy.object = shop.make_object(body.path.GetString(), [&](ObjectId parent) { fit(*this, body, copy, parent); });
  } else {
    copy.packed_at = body.keys[0];
  }
  return copy;
}

void Packer::pack(Body& body, Copy& copy, ObjectId parent) const {
  if (copy.object) {
    shop.sink().add_instance(parent, *copy.object, body.keys);
  } else if (body.is_visible && can_place(body.keys)) {
    fit(*this, body, copy, parent);
  }
}

void Packer::release(Body& body, const Copy& copy) const {
  if (copy.object) shop.discard(*copy.object);
  shop.disown(copy);
  body.copies.remove_if([&](const Copy& each) { return &each == &copy; });
}

void Packer::add_to_world(Body& body) const {
  Copy& copy = prepare(body, {}, !shop.is_afresh() || has_many_shapes(body));
  if (copy.object) {
    shop.show(*copy.object, body.keys);
  } else if (can_place(body.keys)) {
    pack(body, copy, ObjectId::world);
    copy.is_in_world = true;
  }
}

void Packer::remove_from_world(Body& body) const {
  if (body.copies.empty()) return;
  const Copy& copy = body.copies.front();
  const auto has_shapes = [](const Part& part) { return !part.shapes.empty(); };
  if (copy.is_in_world) {
    const Outline outline = shop.outline();
    for (const Part& part : copy.parts) {
      for_each_shape(part, [&](ShapeId shape) {
        if (outline.has(shape)) shop.edit().remove(shape);
      });
    }
  } else if (copy.object && std::ranges::any_of(copy.parts, has_shapes)) {
    shop.withdraw(*copy.object);
  }
  release(body, copy);
}

bool Packer::move(Body& body) const {
  // A mesh light's brightness may go by its area.
  if (!body.instancer.IsEmpty() || body.copies.empty() || body.is_light || !can_place(body.keys)) return false;
  const Copy& copy = body.copies.front();
  const Outline outline = shop.outline();
  if (copy.object) {
    const InstancePath path{{*copy.object, 0}};
    if (!outline.has(path)) return false;
    shop.edit().set_transform(path, body.keys);
    return true;
  }
  const Transform shift = body.keys[0] * copy.packed_at.inverse();
  if (!copy.is_in_world || body.keys.size() > 1 || !can_place(shift)) return false;
  for (const Part& part : copy.parts) {
    for_each_shape(part, [&](ShapeId shape) {
      if (outline.has(shape)) shop.edit().set_transform(shape, shift);
    });
  }
  return true;
}

bool Packer::redress(Body& body) const {
  if (body.copies.empty() || has_many_shapes(body)) return false;
  const Outline outline = shop.outline();
  for (Copy& copy : body.copies) {
    Copy next{copy.inherited, copy.packed_at};
    try {
      if (body.is_visible) {
        Diagnostics unheard;
        SceneBuilder unused(unheard);
        Fitting(*this, body, next, /*is_rehearsal=*/true).run(unused, ObjectId::world);
      } else {
        next.parts = copy.parts;
      }
    } catch (const Error&) {
      return false;  // Packing reports it.
    } catch (const TfBaseException&) {
      return false;
    }
    bool is_possible = std::ranges::equal(copy.parts, next.parts, can_become);
    for (Part& part : next.parts) {
      is_possible &= !part.appearance.emission || !std::holds_alternative<usd::CurveData>(body.geometry);
      if (body.is_visible) continue;
      part.appearance.visibility = invisible;
      is_possible &= !part.appearance.emission;  // It would shine on.
    }
    for (const Part& part : copy.parts) for_each_shape(part, [&](ShapeId shape) { is_possible &= outline.has(shape); });
    if (!is_possible) return false;
    auto now = next.parts.begin();
    for (Part& part : copy.parts) change_into(part, *now++, shop);
  }
  return true;
}

}  // namespace motu::hydra
