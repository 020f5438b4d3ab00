#include "hydra/scene/closet.h"

namespace motu::hydra {

std::set<SdfPath> read_materials(const Notes& notes, Networks& networks) {
  std::set<SdfPath> changed;
  for (const auto& [path, note] : notes) {
    std::vector<HdMaterialNetwork2> now;
    if (note.delegate) now = PrimReader(*note.delegate, path, {}).networks();
    if (now != networks[path]) changed.insert(path);
    networks[path] = std::move(now);
    if (!note.delegate) networks.erase(path);
  }
  return changed;
}

std::span<const HdMaterialNetwork2> Closet::networks_of(const SdfPath& material) const {
  const auto found = networks_.find(material);
  return found == networks_.end() ? std::span<const HdMaterialNetwork2>() : found->second;
}

const TfTokenVector& Closet::primvars_of(const SdfPath& material) {
  const auto [known, is_new] = primvars_.try_emplace(material);
  if (is_new) {
    Diagnostics unheard;  // They come again when it is worn.
    known->second = translator_.translate(material.GetString(), networks_of(material), {}, unheard).primvars;
  }
  return known->second;
}

bool Closet::tailor(const std::string& key, WornLook& look, const usd::PrimvarLookup& more, Workshop& shop) {
  bool lacks_values = false;
  const auto lookup = [&](const TfToken& name) -> std::optional<usd::ShapeValue> {
    if (look.values.contains(name)) return look.values[name];
    if (more) return look.values[name] = more(name);
    lacks_values = true;
    return {};
  };
  const usd::EditedLooks::Update update = edited_.set(
      shop, key, translator_.translate(look.material.GetString(), networks_of(look.material), lookup, shop.findings()));
  look.bound = update.look;
  look.revision += update.outdates_shapes;
  return update.outdates_shapes || lacks_values;
}

std::shared_ptr<WornLook> Closet::wear(const SdfPath& material, const usd::PrimvarLookup& primvars, Workshop& shop) {
  WornLook look{material};
  std::string key = material.GetString() + " ";
  for (const TfToken& name : primvars_of(material)) {
    const std::optional<usd::ShapeValue>& value = look.values[name] = primvars(name);
    const Rgb* constant = value ? std::get_if<Rgb>(&*value) : nullptr;
    key += name.GetString() + (constant ? fmt::format("={},{},{} ", (*constant)[0], (*constant)[1], (*constant)[2])
                               : value  ? fmt::format("#{} ", ++unshared_)
                                        : " ");
  }
  if (const auto found = worn_.find(key); found != worn_.end()) return found->second;
  tailor(key, look, primvars, shop);
  return worn_[key] = std::make_shared<WornLook>(std::move(look));
}

std::set<SdfPath> Closet::revise(const std::set<SdfPath>& materials, Workshop& shop) {
  std::set<SdfPath> outdated;
  for (const SdfPath& material : materials) {
    primvars_.erase(material);
    const std::string start = material.GetString() + " ";
    for (auto worn = worn_.lower_bound(start); worn != worn_.end() && worn->first.starts_with(start); ++worn)
      if (tailor(worn->first, *worn->second, {}, shop)) outdated.insert(material);
  }
  return outdated;
}

void Closet::tidy() {
  std::erase_if(worn_, [&](const auto& worn) {
    if (worn.second.use_count() > 1) return false;
    edited_.remove(worn.first);
    return true;
  });
}

bool Closet::any_emits() const {
  return std::ranges::any_of(worn_,
                             [](const auto& worn) { return worn.second->bound.appearance.emission.has_value(); });
}

}  // namespace motu::hydra
