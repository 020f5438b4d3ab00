#include "hydra/scene/lighting.h"

#include <pxr/imaging/hd/light.h>
#include <pxr/imaging/hd/tokens.h>

namespace motu::hydra {

bool LightList::read(const Notes& notes) {
  bool relinks = false;
  const auto is_linked = [](const Entry& entry) { return !entry.lit.IsEmpty() || !entry.shadowing.IsEmpty(); };
  for (const auto& [path, note] : notes) {
    const auto old = entries_.extract(path);
    Entry entry{note.delegate, note.type};
    if (note.delegate) {
      entry.lit = note.delegate->GetLightParamValue(path, HdTokens->lightLink).GetWithDefault<TfToken>();
      entry.shadowing = note.delegate->GetLightParamValue(path, HdTokens->shadowLink).GetWithDefault<TfToken>();
    }
    if (old && old.mapped().lit == entry.lit && old.mapped().shadowing == entry.shadowing) {
      entry.links = old.mapped().links;
      relinks |= is_linked(entry) && (note.dirty & HdLight::DirtyCollection);  // A set may keep its name.
    } else {
      relinks |= is_linked(entry) || (old && is_linked(old.mapped()));
    }
    if (note.delegate) entries_.emplace(path, std::move(entry));
  }
  return relinks;
}

void LightList::link(const std::function<bool(const TfToken&)>& is_used, Diagnostics& findings) {
  channels_ = {};
  has_backdrop_ = false;
  for (auto& [path, entry] : entries_) {
    const bool is_backdrop = entry.type == HdPrimTypeTokens->domeLight && !entry.lit.IsEmpty() && !is_used(entry.lit);
    entry.links = is_backdrop ? usd::LightLinks{.channels = 0}
                              : channels_.link(entry.lit, entry.shadowing, {path.GetString()}, findings);
    has_backdrop_ |= is_backdrop;
  }
}

bool LightList::has_links() const {
  return std::ranges::any_of(
      entries_, [](const auto& entry) { return !entry.second.lit.IsEmpty() || !entry.second.shadowing.IsEmpty(); });
}

LightChannels LightList::lit_by(const Categories& own, const Categories& inherited) const {
  return channels_.lit_by([&](const TfToken& set) {
    return std::binary_search(own.begin(), own.end(), set) ||
           std::binary_search(inherited.begin(), inherited.end(), set);
  });
}

void Lighting::place(const SdfPath& path, const Light* light, Workshop& shop) {
  const auto old = placed_.find(path);
  if (old == placed_.end()) {
    if (light) placed_.emplace(path, Placed{shop.add_light(*light), *light});
  } else if (!light) {
    shop.edit().remove(old->second.id);
    placed_.erase(old);
  } else {
    Light sent = *light;
    auto* const dome = std::get_if<EnvironmentLight>(&sent);
    const auto* const before = std::get_if<EnvironmentLight>(&old->second.light);
    // A map without texels stands for the one that the light has, whose sampling tables are then kept.
    if (dome && before && dome->map && dome->map == before->map && dome->encoding == before->encoding &&
        dome->mapping == before->mapping) {
      dome->map = std::make_shared<const Image>();
    }
    shop.edit().set_light(old->second.id, sent);
    old->second.light = *light;
  }
}

void Lighting::revise(Body& body, const usd::Shutter& shutter, bool shows_domes, Workshop& shop) {
  const auto entry = list_.entries().find(body.path);
  body.delegate = entry == list_.entries().end() || entry->second.type.IsEmpty() ? nullptr : entry->second.delegate;
  usd::TranslatedLight translated;
  std::vector<Transform> keys;
  SdfPath instancer;
  if (body.delegate && body.delegate->GetVisible(body.path)) {
    const PrimReader reader(*body.delegate, body.path, shutter);
    keys = reader.transform_keys();
    instancer = body.delegate->GetInstancerId(body.path);
    const usd::LightPrim prim{.path = body.path.GetString(),
                              .type = entry->second.type,
                              .world_from_light = TransformKeys(keys).at(0.5),
                              .parameters = [&](const TfToken& name) { return reader.light_parameter(name); },
                              .links = entry->second.links,
                              .instanced = !instancer.IsEmpty() || keys.size() > 1,
                              .has_backdrop = list_.has_backdrop()};
    translated = translator_.translate(prim, std::bind_front(&Workshop::add_texture, &shop), shop.findings());
  }

  Light* light = std::get_if<Light>(&translated);
  if (light && !instancer.IsEmpty()) {
    shop.findings().report(Finding::unsupported, {body.path.GetString()}, "a distant or dome light is instanced");
    light = nullptr;
  }
  if (auto* dome = std::get_if<EnvironmentLight>(light)) dome->controls.visibility.camera &= shows_domes;
  place(body.path, light, shop);

  const auto* lamp = std::get_if<usd::Lamp>(&translated);
  const auto* old_lamp = std::get_if<usd::Lamp>(&body.geometry);
  Outdated& outdated = body.outdated;
  outdated.shape |= !lamp || !is_same(*lamp, body.geometry) || instancer != body.instancer;
  outdated.dress |= lamp && old_lamp && !is_same(lamp->emission, old_lamp->emission);
  outdated.place |= keys != body.keys;
  body.geometry = lamp ? Geometry(*lamp) : Geometry();
  body.keys = std::move(keys);
  body.instancer = instancer;
  body.is_in_scope = true;
  body.is_visible = lamp != nullptr;
}

MaterialId Lighting::black(Workshop& shop) {
  if (!black_) black_ = shop.add_material(usd::lamp_material(), "lamp");
  return *black_;
}

void Lighting::make_emit(Body& body, const usd::Shutter& shutter, const Transform& parent_from_body,
                         Appearance& appearance, Workshop& shop) {
  const PrimReader reader(*body.delegate, body.path, shutter);
  const auto parameter = [&](const TfToken& name) {
    return body.light_parameters[name] = reader.light_parameter(name);
  };
  const auto area = [&] {
    const Matrix3<double> world_from_body = TransformKeys(body.keys).at(0.5).linear;
    if (const auto* mesh = std::get_if<usd::MeshData>(&body.geometry)) return usd::area_of(*mesh, world_from_body);
    if (const auto* points = std::get_if<usd::PointData>(&body.geometry)) return usd::area_of(*points, world_from_body);
    const auto* solid = std::get_if<usd::SolidData>(&body.geometry);
    return solid ? usd::area_of(*solid, world_from_body) : 0;
  };
  const usd::LightPrim prim{.path = body.path.GetString(),
                            .type = HdPrimTypeTokens->meshLight,
                            .world_from_light = parent_from_body,
                            .parameters = parameter,
                            .links = list_.entries().at(body.path).links};
  translator_.make_emit(
      prim, area, [&] { return black(shop); }, appearance, std::bind_front(&Workshop::add_texture, &shop),
      shop.findings());
}

void Lighting::set_default_lights(const std::optional<Transform>& world_from_camera, Workshop& shop) {
  if (std::exchange(default_lights_at_, world_from_camera) == world_from_camera) return;
  const std::array<Light, 2> lights = usd::default_lights(world_from_camera.value_or(Transform{}));
  // No prim's path is relative.
  place(SdfPath("sun"), world_from_camera ? &lights[0] : nullptr, shop);
  place(SdfPath("sky"), world_from_camera ? &lights[1] : nullptr, shop);
}

bool Lighting::camera_sees_a_dome() const {
  return std::ranges::any_of(placed_, [](const auto& placed) {
    const auto* dome = std::get_if<EnvironmentLight>(&placed.second.light);
    return dome && dome->controls.visibility.camera;
  });
}

}  // namespace motu::hydra
