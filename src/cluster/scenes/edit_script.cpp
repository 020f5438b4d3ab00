#include "cluster/scenes/edit_script.h"

#include "load/members.h"
#include "motu/image_source.h"
#include "scene/scene_data.h"

namespace motu::cluster {
namespace {

// What points to something must be taken apart, or an archive would copy the pointer. Each binds all of its members, so
// that a new one cannot be forgotten.

auto parts_of(Mesh& mesh) {
  auto& [positions, indices, normals, uvs, face_ids, keys, face_level, tangents, bake_uvs] = mesh;
  return std::tie(positions, indices, normals, uvs, face_ids, keys, face_level, tangents, bake_uvs);
}

auto parts_of(Curves& curves) {
  auto& [basis, degree, form, points, point_counts, widths, normals, keys, like_pbrt] = curves;
  return std::tie(basis, degree, form, points, point_counts, widths, normals, keys, like_pbrt);
}

/// Without a subdivision, which an edit refuses.
auto parts_of(Appearance& appearance) {
  auto& [material, emission, reversed, visibility, color, alpha, lit_by, subdivision, displacement, name, material_name,
         file, media, tangent_rule] = appearance;
  return std::tie(material, emission, reversed, visibility, color, alpha, lit_by, displacement, name, material_name,
                  file, media, tangent_rule);
}

auto parts_of(PlacedGeometry& placed) {
  auto& [geometry, parent_from_shape] = placed;
  return std::tie(geometry, parent_from_shape);
}

auto parts_of(NewShape& shape) { return std::tie(static_cast<PlacedGeometry&>(shape), shape.appearance); }

auto parts_of(EnvironmentLight& light) {
  auto& [scale, map, encoding, mapping, world_from_light, controls, nearest, portal] = light;
  return std::tie(scale, map, encoding, mapping, world_from_light, controls, nearest, portal);
}

auto parts_of(ImageTexture& texture) {
  return std::tuple_cat(members_of(texture), std::tie(texture.image, texture.source));
}

auto parts_of(PtexTexture& texture) { return std::tuple_cat(members_of(texture), std::tie(texture.contents)); }

auto parts_of(Is<Image> auto& image) {
  auto& [width, height, channels, type, texels] = image;
  return std::tie(width, height, channels, type, texels);
}

/// Gives the leaves of `value` to `way`, which writes them or fills them in.
template <class Way, class T>
void transfer(Way& way, T& value) {
  if constexpr (is_a<T, std::tuple>) {
    std::apply([&](auto&... parts) { (transfer(way, parts), ...); }, value);
  } else if constexpr (requires { value.arguments; }) {
    transfer(way, value.arguments);
  } else if constexpr (requires { parts_of(value); }) {
    auto parts = parts_of(value);
    transfer(way, parts);
    if constexpr (std::same_as<T, PtexTexture>) way.name_file(value.contents ? "" : value.file);
  } else if constexpr (is_a<T, std::variant> && !std::same_as<T, Material>) {
    way.choose(value);
    std::visit([&](auto& kind) { transfer(way, kind); }, value);
  } else if constexpr (std::same_as<T, TransformKeys>) {
    way.leaf(static_cast<std::span<const Transform>&>(value));
  } else {
    way.leaf(value);
  }
}

/// Enough to notice that two ranks' ids have parted.
std::pair<std::size_t, std::size_t> counts_of(const Scene& scene) {
  return {scene.data().textures->size(), scene.data().materials->size()};
}

constexpr std::size_t no_item = SIZE_MAX;

}  // namespace

class ScriptWriter::Packer {
 public:
  explicit Packer(ScriptWriter& script) : script_(script) {}

  void choose(const auto& variant) { archive(variant.index()); }
  void name_file(const std::filesystem::path& file) {
    if (!file.empty()) script_.files_.insert(file);
  }

  void leaf(auto& plain) { archive(plain); }
  void leaf(std::string_view& text) { archive(std::string(text)); }
  template <class T>
  void leaf(std::span<const T>& items) {
    archive(std::vector(items.begin(), items.end()));
  }
  void leaf(std::span<const NewShape>& shapes) {
    archive(shapes.size());
    for (NewShape shape : shapes) transfer(*this, shape);
  }
  void leaf(std::map<TextureId, Texture>& textures) {
    archive(textures.size());
    for (auto& [id, texture] : textures) {
      archive(id);
      transfer(*this, texture);
    }
  }
  void leaf(std::shared_ptr<const Image>& image) { archive(number_of(image, script_.images_)); }
  void leaf(std::shared_ptr<const std::string>& contents) { archive(number_of(contents, script_.ptex_contents_)); }
  void leaf(std::shared_ptr<const TileSource>& source) {
    archive(source ? source->file : "");
    if (source) name_file(source->file);
  }

  ArchiveWriter archive;

 private:
  static std::size_t number_of(const auto& item, auto& numbers) {
    return item ? numbers.try_emplace(item, numbers.size()).first->second : no_item;
  }

  ScriptWriter& script_;
};

void ScriptWriter::add(calls::Any call) {
  Packer packer(*this);
  packer.archive(true);
  transfer(packer, call);
  calls_ += packer.archive.bytes();
}

std::string ScriptWriter::finish(const Scene& result) {
  ArchiveWriter start, end;
  start(images_.size(), ptex_contents_.size());
  for (const auto& [image, number] : images_) start(number, parts_of(*image));
  for (const auto& [contents, number] : ptex_contents_) start(number, *contents);
  end(false, counts_of(result));
  return std::move(calls_.insert(0, start.bytes()).append(end.bytes()));
}

class ScriptPlayer::Unpacker {
 public:
  Unpacker(ScriptPlayer& player, std::string_view script) : archive(script), player_(player) {
    images_.resize(archive.next<std::size_t>());
    ptex_contents_.resize(archive.next<std::size_t>());
    for (std::size_t left = images_.size(); left > 0; --left) {
      const auto image = std::make_shared<Image>();
      images_.at(archive.next<std::size_t>()) = image;
      archive(parts_of(*image));
    }
    for (std::size_t left = ptex_contents_.size(); left > 0; --left) {
      auto& contents = ptex_contents_.at(archive.next<std::size_t>());
      auto bytes = archive.next<std::string>();
      auto& known = player.ptex_contents_[Digest::of(bytes).text()];
      contents = known.lock();
      if (!contents) known = contents = std::make_shared<const std::string>(std::move(bytes));
    }
  }

  std::optional<calls::Any> next_call() {
    borrowed_.clear();
    std::optional<calls::Any> call;
    if (archive.next<bool>()) transfer(*this, call.emplace());
    return call;
  }

  template <class... Kinds>
  void choose(std::variant<Kinds...>& variant) {
    auto index = archive.next<std::size_t>();
    ((index-- == 0 ? void(variant.template emplace<Kinds>()) : void()), ...);
  }
  void name_file(const std::filesystem::path&) {}

  void leaf(auto& plain) { archive(plain); }
  void leaf(std::string_view& text) { text = keep(archive.next<std::string>()); }
  template <class T>
  void leaf(std::span<const T>& items) {
    items = keep(archive.next<std::vector<T>>());
  }
  void leaf(std::span<const NewShape>& shapes) {
    std::vector<NewShape> all(archive.next<std::size_t>());
    for (NewShape& shape : all) transfer(*this, shape);
    shapes = keep(std::move(all));
  }
  void leaf(std::map<TextureId, Texture>& textures) {
    for (auto left = archive.next<std::size_t>(); left > 0; --left)
      transfer(*this, textures[archive.next<TextureId>()]);
  }
  void leaf(std::shared_ptr<const Image>& image) { image = numbered(images_); }
  void leaf(std::shared_ptr<const std::string>& contents) { contents = numbered(ptex_contents_); }
  void leaf(std::shared_ptr<const TileSource>& source) {
    const auto file = archive.next<std::filesystem::path>();
    if (file.empty()) return;
    const FileIdentity now = FileIdentity::of(file);
    auto& [then, known] = player_.sources_[file];
    if (std::exchange(then, now) == now) source = known.lock();
    if (!source) known = source = open_image(file);
  }

  ArchiveReader archive;

 private:
  template <class T>
  const T& keep(T value) {
    const auto kept = std::make_shared<const T>(std::move(value));
    borrowed_.push_back(kept);
    return *kept;
  }
  template <class T>
  T numbered(const std::vector<T>& items) {
    const auto number = archive.next<std::size_t>();
    return number == no_item ? nullptr : items.at(number);
  }

  ScriptPlayer& player_;
  std::vector<std::shared_ptr<const Image>> images_;
  std::vector<std::shared_ptr<const std::string>> ptex_contents_;
  std::vector<std::shared_ptr<const void>> borrowed_;  ///< By the last call.
};

Scene ScriptPlayer::play(std::string_view script, Scene scene) {
  Unpacker unpacker(*this, script);
  {
    SceneEdit edit(scene);
    make_calls([&] { return unpacker.next_call(); }, edit);
    edit.commit();
  }
  if (unpacker.archive.next<decltype(counts_of(scene))>() != counts_of(scene))
    throw std::logic_error("an edit has made another scene here than on the head");
  return scene;
}

}  // namespace motu::cluster
