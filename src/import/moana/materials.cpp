#include "import/moana/materials.h"

#include <strings.h>

#include <algorithm>
#include <ranges>

#include "motu/ptex.h"

namespace motu::moana {
namespace {

constexpr std::string_view hidden_material = "hidden";

Rgb read_scatter_distance(const Value& distance) {
  if (!distance.is_array()) return Rgb{1, 1, 1} * static_cast<float>(distance.number(any_number, 0));
  std::vector<double> channels = distance.numbers(0, 4, "a distance for each channel");
  channels.resize(3, channels.size() == 1 ? channels[0] : 0);
  return Vec3d{channels[0], channels[1], channels[2]}.as<float>();
}

PrincipledMaterial read_principled(const Value& definition) {
  const auto amount = [&](const char* key, double otherwise) {
    return FloatInput{static_cast<float>(definition[key].number(not_negative, otherwise))};
  };
  const Value refractive = definition["refractive"];
  const float refraction =
      refractive.is_boolean() ? static_cast<float>(refractive.boolean(false)) : amount("refractive", 0).value;
  constexpr Range index{[](double x) { return x >= 0.1 && x <= 10; }, "an index from 0.1 to 10"};
  return {.color = {definition["baseColor"].color({0.5f, 0.5f, 0.5f})},
          .metallic = amount("metallic", 0),
          .eta = {static_cast<float>(definition["ior"].number(index, 1.5))},
          .roughness = amount("roughness", 0.5),
          .specular_tint = amount("specularTint", 0),
          .anisotropic = amount("anisotropic", 0),
          .sheen = amount("sheen", 0),
          .sheen_tint = amount("sheenTint", 0.5),
          .clearcoat = amount("clearcoat", 0),
          .clearcoat_gloss = amount("clearcoatGloss", 1),
          .specular_transmission = {std::max(amount("specTrans", 0).value, refraction)},
          .thin = definition["type"].text("solid") != "solid",
          .flatness = amount("flatness", 0),
          .diffuse_transmission = {amount("diffTrans", 0).value / 2},
          // No ray can hit the sun, so only shadow rays can bring its light to the sea floor.
          .passes_shadows = refraction > 0,
          .scatter_distance = {read_scatter_distance(definition["scatterDistance"])}};
}

}  // namespace

MaterialId Palette::material(const PrincipledMaterial& m, const std::string& name, const Location& where) {
  const Inputs inputs{m.color.value.x,
                      m.color.value.y,
                      m.color.value.z,
                      m.metallic.value,
                      m.eta.value,
                      m.roughness.value,
                      m.specular_tint.value,
                      m.anisotropic.value,
                      m.sheen.value,
                      m.sheen_tint.value,
                      m.clearcoat.value,
                      m.clearcoat_gloss.value,
                      m.specular_transmission.value,
                      m.flatness.value,
                      m.diffuse_transmission.value,
                      static_cast<float>(m.thin),
                      static_cast<float>(m.passes_shadows)};
  std::map<Inputs, MaterialId>& namesakes = materials_[name];
  if (const auto known = namesakes.find(inputs); known != namesakes.end()) return known->second;
  const std::string unique = namesakes.empty() ? name : fmt::format("{}/{}", name, namesakes.size() + 1);
  return namesakes[inputs] = island_.send(where, [&](SceneSink& sink) { return sink.add_material(m, unique); });
}

const ColorMap* Palette::color_map(const std::filesystem::path& file, const Location& where) {
  const auto [known, is_new] = color_maps_.try_emplace(file.native());
  ColorMap& map = known->second;
  if (is_new && island_.require(file, where, InputLog::Use::presence)) {
    std::optional<PtexHeader> header;
    try {
      header = read_ptex_header(file);
    } catch (const Error& error) {
      island_.has(file);  // Mending it changes the scene.
      island_.report(Finding::damaged_file, where, error.what());
      return nullptr;
    }
    const PtexTexture texture{.file = file, .encoding = {Encoding::Curve::gamma, 2.2f}};
    map = {file, island_.send(where, [&](SceneSink& sink) { return sink.add_texture(texture); }), header->faces,
           header->format.triangles};
  }
  return map.texture == TextureId::none ? nullptr : &map;
}

TextureId Palette::strand_image(const std::string& name, const Location& where) {
  const auto [known, is_new] = strand_images_.try_emplace(name, TextureId::none);
  if (const std::shared_ptr<const Image> image = is_new ? island_.image(name, where) : nullptr) {
    const ImageTexture texture{.image = image, .encoding = usual_encoding(*image), .wrap = ImageTexture::Wrap::clamp};
    known->second = island_.send(where, [&](SceneSink& sink) { return sink.add_texture(texture); });
  }
  return known->second;
}

Materials::Materials(Island& island, Palette& palette, std::string element, const std::string& file,
                     const Location& named_at)
    : island_(island), palette_(palette), element_(std::move(element)), where_(named_at) {
  if (file.empty() || !island.require(island.resolve(file), named_at)) return;
  const Value document = Value::read(island.resolve(file));
  where_ = document.where();
  for (const Value& definition : document.members()) {
    Entry& entry = entries_[definition.key()] =
        definition.key() == hidden_material ? Entry{definition.key()} : read_entry(definition);
    for (std::string& shape : definition["assignment"].texts()) assigned_.try_emplace(std::move(shape), &entry);
  }
}

Materials::Entry Materials::read_entry(const Value& definition) {
  island_.note_unknown_keys(definition, "a material",
                            "type baseColor metallic roughness ior specularTint anisotropic sheen sheenTint clearcoat "
                            "clearcoatGloss specTrans diffTrans flatness scatterDistance refractive alpha colorMap "
                            "displacementMap assignment");
  Entry entry{.name = definition.key(),
              .material = read_principled(definition),
              .alpha = static_cast<float>(definition["alpha"].number(not_negative, 1)),
              .is_displaced = !definition["displacementMap"].text("").empty()};
  if (const std::string type = definition["type"].text("solid"); type != "solid" && type != "thin")
    island_.report(Finding::fallback, where_, fmt::format("a material's \"type\" is {:?}, and is taken as thin", type));
  std::string folder = definition["colorMap"].text("");
  if (constexpr const char* soil = "textures/isDunesB/Color"; element_ == "isDunesB" && entry.name == "soilSimple") {
    island_.report(Finding::note, where_, fmt::format("\"soilSimple\" takes its colour from {}", soil));
    folder = soil;  // The release does not name it.
  }
  if (!folder.empty()) entry.color_folder = island_.resolve(folder);
  return entry;
}

Appearance Materials::use(Entry& entry) {
  if (!entry.id) {
    entry.id = palette_.material(entry.material, entry.name, where_);
    if (entry.is_displaced)
      island_.report(Finding::fallback, where_,
                     "\"displacementMap\" comes with no height, so its meshes are drawn as they are");
  }
  return {.material = *entry.id, .alpha = {std::min(entry.alpha, 1.f)}};
}

const ColorMap* Materials::find_color_map(Entry& entry, const std::string& mesh, const Location& where) {
  if (entry.color_folder.empty()) return nullptr;
  if (!entry.color_files) {
    const std::optional<std::set<std::string>>& files = island_.list(entry.color_folder);
    if (!files) {
      island_.report(Finding::missing_file, where_, std::exchange(entry.color_folder, {}).string());
      return nullptr;
    }
    entry.color_files = &*files;
  }
  const std::string file = mesh + ".ptx";
  if (entry.color_files->contains(file)) return palette_.color_map(entry.color_folder / file, where);
  if (assigned_.contains(mesh))
    island_.report(Finding::fallback, where,
                   "a mesh in an \"assignment\" has no Ptex file, so it takes the \"baseColor\"");
  else
    island_.report(Finding::note, where, "a mesh has no Ptex file of its name, so it takes the \"baseColor\"");
  return nullptr;
}

std::optional<Materials::Binding> Materials::of_mesh(const std::string& mesh, const std::string& material,
                                                     const Location& where) {
  if (material == hidden_material) return {};
  Entry* entry = &grey_;
  if (const auto named = entries_.find(material); named != entries_.end()) {
    entry = &named->second;
  } else if (const auto assigned = assigned_.find(mesh); assigned != assigned_.end()) {
    entry = assigned->second;
    island_.report(Finding::note, where, "\"usemtl\" names no material of the element, so \"assignment\" gives it");
  } else {
    island_.report(Finding::fallback, where,
                   material.empty() ? "a mesh has no material, so it is grey"
                                    : fmt::format("{} has no material {:?}, so it is grey", element_, material));
  }
  if (entry->name == hidden_material) return {};
  return Binding{use(*entry), find_color_map(*entry, mesh, where)};
}

std::optional<Appearance> Materials::of_curves(const std::string& set, const Location& where) {
  Entry* entry = &grey_;
  if (const auto assigned = assigned_.find(set); assigned != assigned_.end()) {
    entry = assigned->second;
  } else {  // As with isCoastline's xgGrass.
    const char* const subject = set.c_str() + (set.starts_with("xg") ? 2 : 0);
    const auto alike =
        std::ranges::find_if(entries_, [&](const auto& named) { return !strcasecmp(named.first.c_str(), subject); });
    if (alike != entries_.end()) entry = &alike->second;
    island_.report(Finding::fallback, where,
                   fmt::format("no material of {} is assigned to the curves {:?}, so they are {}", element_, set,
                               entry == &grey_ ? "grey" : fmt::format("given {:?}", entry->name)));
  }
  if (entry->name == hidden_material) return {};
  return use(*entry);
}

}  // namespace motu::moana
