// Looks that outlive one import: in packages, in the scene cache, and in a scene that is being edited.
#include <OpenImageIO/imageio.h>
#include <pxr/usd/sdf/assetPath.h>
#include <pxr/usd/usd/zipFile.h>

#include "motu/image_io.h"
#include "motu/image_source.h"
#include "motu/scene_edit.h"
#include "usd/looks/edited_looks.h"
#include "usd/looks/translator.h"
#include "usd/looks_fixture.h"

namespace motu::testing {
namespace {

namespace fs = std::filesystem;
using namespace pxr;

class LookFiles : public LooksTest {
 protected:
  LookFiles() { write_quarters("rgbw.ppm", {{{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255}}}); }

  static std::string glowing_square(const std::string& file, const std::string& more = "") {
    return material("M", preview("color3f diffuseColor = (0, 0, 0); float ior = 1; color3f emissiveColor <- T.rgb") +
                             shader("T", "UsdUVTexture", "asset file = @" + file + "@;" + more) +
                             shader("St", "UsdPrimvarReader_float2", "string varname = \"st\"")) +
           square("Square", "/M");
  }
  fs::path pack(const std::string& name, const std::vector<std::string>& files) const {
    UsdZipFileWriter writer = UsdZipFileWriter::CreateNew(folder.path() / name);
    for (const std::string& file : files) writer.AddFile(folder.path() / file, file);
    EXPECT_TRUE(writer.Save());
    return folder.path() / name;
  }
  LoadedScene load_cached(const fs::path& file, CacheUse expected) const {
    LoadedScene loaded = load_scene(SceneSource(file.string()),
                                    {.cache = CacheOptions{.folder = folder.path() / "cache", .min_seconds = 0}});
    EXPECT_EQ(loaded.cache, expected);
    if (loaded.writing) {
      EXPECT_EQ(loaded.writing->problem(), "");
    }
    return loaded;
  }
};

TEST_F(LookFiles, ImagesAreReadWithinPackages) {
  const Picture picture{2, 1, {0, 0, 2, 1}, {1, 0, 0, 1, 0, 0, 1, 1}};
  const std::vector<std::string> images{"a.png", "a.jpg", "a.exr"};
  for (const std::string& name : images) write_picture(folder.path() / name, picture);
  const std::string inner = pack("inner.usdz", images), outer = pack("outer.usdz", {"rgbw.ppm", "inner.usdz"});
  for (const std::string& name : images) {
    const std::vector<std::byte> texels = read_image(folder.path() / name).texels;
    EXPECT_EQ(read_image(fmt::format("{}[{}]", inner, name)).texels, texels);
    EXPECT_EQ(read_image(fmt::format("{}[inner.usdz[{}]]", outer, name)).texels, texels);
  }
  EXPECT_THROW(open_image(inner + "[b.png]"), Error);
  fs::resize_file(outer, 1000);
  EXPECT_THAT([&] { open_image(outer + "[rgbw.ppm]"); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("cut short")));
}

TEST_F(LookFiles, AFilesOwnWrapAndGammaCount) {
  const auto texture_of = [&](const std::string& name, OIIO::TypeDesc type, const char* key, const char* value) {
    OIIO::ImageSpec spec(16, 16, 3, type);
    spec.attribute(key, value);
    const auto file = OIIO::ImageOutput::create(name);
    EXPECT_TRUE(file->open(folder.path() / name, spec) &&
                file->write_image(OIIO::TypeFloat, std::vector(768, 0.5f).data()) && file->close());
    // With no `st` it would repeat.
    return std::get<ImageTexture>(
        Outline(*load(glowing_square(name, "float2 st <- St.out")).scene).texture(TextureId{0}));
  };
  const ImageTexture wrapped = texture_of("a.exr", OIIO::TypeHalf, "wrapmodes", "periodic,mirror");
  EXPECT_EQ(wrapped.wrap, ImageTexture::Wrap::repeat);
  EXPECT_EQ(wrapped.wrap_v, ImageTexture::Wrap::mirror);
  EXPECT_EQ(texture_of("a.png", OIIO::TypeUInt16, "oiio:ColorSpace", "sRGB").encoding.curve, Encoding::Curve::srgb);
  EXPECT_EQ(texture_of("b.png", OIIO::TypeUInt8, "oiio:ColorSpace", "linear").encoding.curve, Encoding::Curve::linear);
}

TEST_F(LookFiles, APackagesTilesAreCachedUntilItChanges) {
  fs::create_directory(folder.path() / "maps");
  fs::copy_file(folder.path() / "rgbw.ppm", folder.path() / "maps/skin.1001.ppm");
  write_layer("root.usda", glowing_square("maps/skin.<UDIM>.ppm"));
  const fs::path package = pack("set.usdz", {"root.usda", "maps/skin.1001.ppm"});
  fs::remove_all(folder.path() / "maps");
  for (const CacheUse use : {CacheUse::miss, CacheUse::hit})
    expect_quarters(load_cached(package, use), {red, green, blue, white});
}

TEST_F(LookFiles, TheCacheKeepsWrapsAndNoticesANewTileOrType) {
  const auto diffuse = [&](const std::string& file) {
    return write_layer(
        "stage.usda",
        material("M", preview("color3f diffuseColor <- T.rgb") +
                          shader("T", "UsdUVTexture", "asset file = @" + file + "@; token wrapT = \"mirror\"")) +
            square("Square", "/M"));
  };
  const fs::path stage = diffuse("rgbw.ppm");
  load_cached(stage, CacheUse::miss);
  EXPECT_EQ(std::get<ImageTexture>(Outline(*load_cached(stage, CacheUse::hit).scene).texture(TextureId{0})).wrap_v,
            ImageTexture::Wrap::mirror);
  folder.write("rgbw.ppm", "P6\n1 1\n255\nabc");
  load_cached(stage, CacheUse::hit);
  folder.write("rgbw.ppm", "P5\n1 1\n255\na");  // Grey is linear, where colour was sRGB.
  load_cached(stage, CacheUse::miss);

  folder.write("skin.1001.ppm", "P6\n1 1\n255\nabc");
  load_cached(diffuse("skin.<UDIM>.ppm"), CacheUse::miss);
  load_cached(stage, CacheUse::hit);
  folder.write("skin.1034.ppm", "P6\n1 1\n255\nabc");
  load_cached(stage, CacheUse::miss);
}

/// Each call is an edit of its own.
struct EditedScene final : usd::LookStore {
  Scene scene;

  explicit EditedScene(Scene first) : scene(std::move(first)) {}
  template <class Change>
  auto committed(const Change& change) {
    SceneEdit edit(scene);
    const auto result = change(edit);
    edit.commit();
    return result;
  }
  TextureId add_texture(const Texture& texture) override {
    return committed([&](SceneEdit& edit) { return edit.add_texture(texture); });
  }
  void set_textures(const std::map<TextureId, Texture>& textures) override {
    committed([&](SceneEdit& edit) { return edit.set_textures(textures), 0; });
  }
  MaterialId add_material(const Material& material, std::string_view name) override {
    return committed([&](SceneEdit& edit) { return edit.add_material(material, name); });
  }
  void set_material(MaterialId id, const Material& material) override {
    committed([&](SceneEdit& edit) { return edit.set_material(id, material), 0; });
  }
};

TEST_F(LookFiles, EditsReuseTheirTexturesAndMaterials) {
  for (const char* tile : {"skin.1001.ppm", "skin.1002.ppm"})
    fs::copy_file(folder.path() / "rgbw.ppm", folder.path() / tile);
  EditedScene store(*load(square("Square", "")).scene);
  usd::LookTranslator translator;
  usd::EditedLooks looks;
  const auto set = [&](const std::string& key, const std::string& file, float bias,
                       const char* input = "diffuseColor") {
    const SdfPath surface("/M/S"), texture("/M/T");
    HdMaterialNetwork2 network;
    network.terminals[TfToken("surface")] = network.terminals[TfToken("displacement")] = {surface};
    network.nodes[surface] = {TfToken("UsdPreviewSurface"), {}, {{TfToken(input), {{texture, TfToken("g")}}}}};
    network.nodes[texture] = {
        TfToken("UsdUVTexture"),
        {{TfToken("file"), VtValue(SdfAssetPath(folder.path() / file))}, {TfToken("bias"), VtValue(bias)}}};
    Diagnostics diagnostics;
    const usd::Look look = translator.translate("/M", std::span(&network, 1), {}, diagnostics);
    EXPECT_TRUE(diagnostics.entries().empty());
    return looks.set(store, key, look);
  };
  const MaterialId id = set("a", "skin.<UDIM>.ppm", 1).look.appearance.material;
  const std::size_t textures = Outline(store.scene).texture_count(), materials = Outline(store.scene).material_count();
  for (int i = 0; i < 20; ++i)
    EXPECT_FALSE(set("a", i % 2 ? "rgbw.ppm" : "skin.<UDIM>.ppm", static_cast<float>(i)).outdates_shapes);
  const Outline outline(store.scene);
  const TextureId color = std::get<PrincipledMaterial>(outline.material(id)).color.texture;
  EXPECT_EQ(std::get<MatrixTexture>(outline.texture(color)).offset, white * 19);

  const std::uint64_t version = store.scene.version();
  set("a", "rgbw.ppm", 19);
  EXPECT_EQ(store.scene.version(), version);
  EXPECT_TRUE(set("a", "rgbw.ppm", 1, "displacement").outdates_shapes);
  EXPECT_TRUE(set("a", "rgbw.ppm", 2, "displacement").outdates_shapes);
  EXPECT_FALSE(set("a", "rgbw.ppm", 2, "displacement").outdates_shapes);
  looks.remove("a");
  EXPECT_EQ(set("b", "skin.<UDIM>.ppm", 3).look.appearance.material, id);
  EXPECT_EQ(Outline(store.scene).texture_count(), textures);
  EXPECT_EQ(Outline(store.scene).material_count(), materials);
}

}  // namespace
}  // namespace motu::testing
