#include "usd/looks/stage_looks.h"

#include <pxr/usd/pcp/primIndex.h>

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "texture/operands.h"
#include "usd/looks/look_textures.h"
#include "usd/looks/network_reader.h"
#include "usd/looks/translator.h"
#include "usd/values.h"

namespace motu::usd {
namespace {

UsdPrim shared_material_prim(const UsdShadeMaterial& material) {
  const UsdPrim prim = material.GetPrim();
  return prim.IsInstanceProxy() ? prim.GetPrimInPrototype() : prim;
}

/// One shape's primvars, each looked up once.
class ShapePrimvars {
 public:
  explicit ShapePrimvars(const PrimvarLookup& lookup) : lookup_(lookup) {}

  const std::optional<ShapeValue>& operator[](const TfToken& name) {
    const auto [known, is_new] = values_.try_emplace(name);
    if (is_new && lookup_) known->second = lookup_(name);
    return known->second;
  }

  /// Tells shapes apart by these primvars. Those that vary are left out unless `in_full`.
  std::string describe(const std::vector<TfToken>& names, bool in_full) {
    std::string text;
    for (const TfToken& name : names) {
      const std::optional<ShapeValue>& value = (*this)[name];
      if (const Rgb* color = value ? std::get_if<Rgb>(&*value) : nullptr) {
        text += fmt::format(" {}={},{},{}", name.GetString(), color->x, color->y, color->z);
      } else if (value && in_full) {
        const auto& [values, at_corners] = std::get<FaceValues>(*value);
        const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Rgb));
        text += fmt::format(" {}=#{:x}", name.GetString(), std::hash<std::string_view>()(bytes) + at_corners);
      }
    }
    return text;
  }

 private:
  const PrimvarLookup& lookup_;
  std::map<TfToken, std::optional<ShapeValue>> values_;
};

}  // namespace

struct StageLooks::State {
  struct MaterialPrim {
    std::string path, prim_name;
    MaterialNetworks source;  ///< Let go of once it is known to read no primvar.
    std::vector<TfToken> primvars;
    std::unordered_map<std::string, BoundLook> looks;  ///< By the values of `primvars`.
  };
  struct SharedMaterial {
    Material material;
    MaterialId id;
  };

  SceneSink& sink;
  Diagnostics& diagnostics;
  InputLog& log;
  LookTranslator translator;
  UsdTimeCode time;
  std::unordered_map<SdfPath, MaterialPrim, SdfPath::Hash> prims;
  std::unordered_multimap<std::size_t, std::pair<Texture, TextureId>> textures;
  std::unordered_multimap<std::string, SharedMaterial> shared;
  std::unordered_set<std::string> names;
  std::mutex ahead_mutex;
  /// Has every material that some thread has begun to read, and its networks from when they are read until they are
  /// used.
  std::unordered_map<SdfPath, std::optional<MaterialNetworks>, SdfPath::Hash> ahead;

  State(SceneSink& to, Diagnostics& findings, InputLog& inputs, UsdTimeCode at)
      : sink(to), diagnostics(findings), log(inputs), translator(inputs), time(at) {}

  void read_ahead(const UsdPrim& prim) {
    std::unique_lock lock(ahead_mutex);
    if (!ahead.try_emplace(prim.GetPath()).second) return;
    lock.unlock();
    MaterialNetworks networks = read_networks(UsdShadeMaterial(prim), time, log);
    lock.lock();
    ahead[prim.GetPath()] = std::move(networks);
  }

  /// It does not wait for a thread that is still reading them.
  MaterialNetworks take_networks(const UsdPrim& prim) {
    std::unique_lock lock(ahead_mutex);
    std::optional<MaterialNetworks> networks = std::exchange(ahead[prim.GetPath()], std::nullopt);
    lock.unlock();
    return networks ? std::move(*networks) : read_networks(UsdShadeMaterial(prim), time, log);
  }

  MaterialPrim& find(const UsdShadeMaterial& material) {
    const UsdPrim prim = material ? shared_material_prim(material) : UsdPrim();
    const auto [known, is_new] = prims.try_emplace(prim ? prim.GetPath() : SdfPath());
    if (is_new && prim) {
      // A prototype's own path changes from run to run; that of the instance that it was made from does not.
      const SdfPath path = prim.IsInPrototype() ? prim.GetPrimIndex().GetPath() : prim.GetPath();
      known->second = {path.GetString(), prim.GetName().GetString(), take_networks(prim)};
      if (known->second.source.networks.empty())
        diagnostics.report(Finding::fallback, {path.GetString()},
                           "a material has no surface shader, so it falls back to displayColor");
    }
    return known->second;
  }

  TextureId add_texture(const Texture& texture) {
    const std::size_t hash = hash_of_texture(texture);
    for (auto [known, end] = textures.equal_range(hash); known != end; ++known)
      if (known->second.first == texture) return known->second.second;
    return textures.emplace(hash, std::pair(texture, sink.add_texture(texture)))->second.second;
  }

  /// Materials of one `family` are one if their inputs agree. With `any_color` their main colours need not.
  std::optional<MaterialId> find_shared(const std::string& family, Material material, bool any_color) {
    for (auto [known, end] = shared.equal_range(family); known != end; ++known) {
      if (any_color) looks::main_color(material) = looks::main_color(known->second.material);
      if (looks::are_equal(material, known->second.material)) return known->second.id;
    }
    return {};
  }

  BoundLook add(const MaterialPrim& prim, Look look, ShapePrimvars& primvars) {
    std::vector<TextureId> ids;
    const auto renumber = [&](TextureId& id) { id = ids[static_cast<std::size_t>(id)]; };
    for (Texture& texture : look.textures) {
      for_each_operand(texture, renumber);
      ids.push_back(add_texture(texture));
    }
    looks::for_each_input(look, renumber);

    BoundLook bound = looks::bound_look(look);
    if (look.has_shape_color)
      bound.appearance.color = std::exchange(looks::main_color(look.material).texture, TextureId::none);
    const bool is_repeated = look.is_repeated && !prim.source.might_vary;
    const std::string name = look.name + primvars.describe(look.primvars, false);
    const std::string& family = is_repeated ? prim.prim_name : name;
    std::optional<MaterialId> id = find_shared(family, look.material, look.has_shape_color);
    if (!id) {
      id = sink.add_material(look.material,
                             names.insert(name).second ? name : look.name + primvars.describe(look.primvars, true));
      shared.emplace(family, SharedMaterial{look.material, *id});
    }
    bound.appearance.material = *id;
    return bound;
  }
};

StageLooks::StageLooks(SceneSink& sink, Diagnostics& diagnostics, InputLog& log, UsdTimeCode time)
    : state_(std::make_unique<State>(sink, diagnostics, log, time)) {}
StageLooks::~StageLooks() = default;

bool StageLooks::is_unused() const { return state_->prims.empty(); }

const BoundLook& StageLooks::bind(const UsdShadeMaterial& material, const PrimvarLookup& lookup) {
  State::MaterialPrim& prim = state_->find(material);
  ShapePrimvars primvars(lookup);
  if (const auto known = prim.looks.find(primvars.describe(prim.primvars, true)); known != prim.looks.end())
    return known->second;

  Look look = state_->translator.translate(
      prim.path, prim.source.networks, [&](const TfToken& name) { return primvars[name]; }, state_->diagnostics);
  for (const TfToken& name : look.primvars)
    if (std::ranges::count(prim.primvars, name) == 0) prim.primvars.push_back(name);
  if (prim.primvars.empty()) prim.source.networks = {};
  BoundLook bound = state_->add(prim, std::move(look), primvars);
  return prim.looks.emplace(primvars.describe(prim.primvars, true), std::move(bound)).first->second;
}

void StageLooks::read_ahead(const UsdShadeMaterial& material) { state_->read_ahead(shared_material_prim(material)); }

bool StageLooks::might_vary(const UsdShadeMaterial& material) { return state_->find(material).source.might_vary; }

}  // namespace motu::usd
