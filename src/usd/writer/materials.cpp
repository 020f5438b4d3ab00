#include "usd/writer/materials.h"

#include "demo/pbrt/files.h"
#include "demo/release.h"
#include "motu/image_io.h"

namespace motu::usd_out {

using namespace pxr;

namespace {

constexpr const char *networks_file = "materials/material.usda", *library_file = "materials/materials.usda";

constexpr std::string_view networks = R"usda(#usda 1.0
(
    defaultPrim = "BaseMaterial"
    metersPerUnit = 1
    upAxis = "Y"
)

def Material "BaseMaterial"
{
    float inputs:alpha = 1
    float inputs:anisotropic = 0
    color3f inputs:baseColor = (0.5, 0.5, 0.5)
    float inputs:clearcoat = 0
    float inputs:clearcoatGloss = 1
    float inputs:diffuseTransmission = 0
    asset inputs:displacementMap = @@
    float inputs:dispOffset = 0.5
    float inputs:dispScale = 0
    float inputs:flatness = 0
    float inputs:ior = 1.5
    float inputs:metallic = 0
    float inputs:refractionGain = 0
    float inputs:roughness = 0.5
    float inputs:sheen = 0
    float inputs:sheenTint = 0.5
    float inputs:specularTint = 0
    float inputs:specularTransmission = 0
    asset inputs:surfaceMap = @@
    int inputs:thinSurface = 0
    token outputs:glslfx:surface.connect = </BaseMaterial/UsdPreviewSurface.outputs:surface>
    token outputs:ri:displacement.connect = </BaseMaterial/PxrDisplace.outputs:displace>
    token outputs:ri:surface.connect = </BaseMaterial/PxrDisneyBsdf.outputs:bxdf_out>

    def Shader "PxrDisneyBsdf"
    {
        uniform token info:id = "PxrDisneyBsdf"
        float inputs:anisotropic.connect = </BaseMaterial.inputs:anisotropic>
        color3f inputs:baseColor.connect = </BaseMaterial/PxrColorCorrect.outputs:resultRGB>
        float inputs:clearcoat.connect = </BaseMaterial.inputs:clearcoat>
        float inputs:clearcoatGloss.connect = </BaseMaterial.inputs:clearcoatGloss>
        float inputs:diffTrans.connect = </BaseMaterial.inputs:diffuseTransmission>
        float inputs:flatness.connect = </BaseMaterial.inputs:flatness>
        float inputs:ior.connect = </BaseMaterial.inputs:ior>
        int inputs:isThin.connect = </BaseMaterial.inputs:thinSurface>
        float inputs:metallic.connect = </BaseMaterial.inputs:metallic>
        float inputs:presence.connect = </BaseMaterial.inputs:alpha>
        float inputs:refractionGain.connect = </BaseMaterial.inputs:refractionGain>
        float inputs:roughness.connect = </BaseMaterial.inputs:roughness>
        float inputs:sheen.connect = </BaseMaterial.inputs:sheen>
        float inputs:sheenTint.connect = </BaseMaterial.inputs:sheenTint>
        float inputs:specTrans.connect = </BaseMaterial.inputs:specularTransmission>
        float inputs:specularTint.connect = </BaseMaterial.inputs:specularTint>
        token outputs:bxdf_out
    }

    def Shader "PxrColorCorrect"
    {
        uniform token info:id = "PxrColorCorrect"
        vector3f inputs:gamma = (0.45454547, 0.45454547, 0.45454547)
        color3f inputs:inputRGB.connect = </BaseMaterial/PxrPtexture_surface.outputs:resultRGB>
        color3f outputs:resultRGB
    }

    def Shader "PxrPtexture_surface"
    {
        uniform token info:id = "PxrPtexture"
        asset inputs:filename.connect = </BaseMaterial.inputs:surfaceMap>
        int inputs:linearize = 0
        color3f inputs:missingColor.connect = </BaseMaterial.inputs:baseColor>
        color3f outputs:resultRGB
    }

    def Shader "PxrDisplace"
    {
        uniform token info:id = "PxrDisplace"
        float inputs:dispAmount.connect = </BaseMaterial.inputs:dispScale>
        float inputs:dispScalar.connect = </BaseMaterial/PxrDispTransform.outputs:resultF>
        token outputs:displace
    }

    def Shader "PxrDispTransform"
    {
        uniform token info:id = "PxrDispTransform"
        float inputs:dispCenter.connect = </BaseMaterial.inputs:dispOffset>
        int inputs:dispRemapMode = 2
        float inputs:dispScalar.connect = </BaseMaterial/PxrPtexture_displacement.outputs:resultR>
        float outputs:resultF
    }

    def Shader "PxrPtexture_displacement"
    {
        uniform token info:id = "PxrPtexture"
        asset inputs:filename.connect = </BaseMaterial.inputs:displacementMap>
        float outputs:resultR
    }

    def Shader "UsdPreviewSurface"
    {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </BaseMaterial/HwPtexTexture_1.outputs:rgb>
        float inputs:ior.connect = </BaseMaterial.inputs:ior>
        float inputs:metallic.connect = </BaseMaterial.inputs:metallic>
        float inputs:opacity.connect = </BaseMaterial.inputs:alpha>
        float inputs:roughness.connect = </BaseMaterial.inputs:roughness>
        token outputs:surface
    }

    def Shader "HwPtexTexture_1"
    {
        uniform token info:id = "HwPtexTexture_1"
        asset inputs:file.connect = </BaseMaterial.inputs:surfaceMap>
        color3f outputs:rgb
    }
}

# Goes over a BaseMaterial, to give curves their colour from an image.
class "Strands"
{
    asset inputs:strandMap = @@

    over "PxrDisneyBsdf"
    {
        color3f inputs:baseColor.connect = </Strands/UsdUVTexture.outputs:rgb>
    }

    over "UsdPreviewSurface"
    {
        color3f inputs:diffuseColor.connect = </Strands/UsdUVTexture.outputs:rgb>
    }

    def Shader "UsdUVTexture"
    {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file.connect = </Strands.inputs:strandMap>
        token inputs:sourceColorSpace = "raw"
        float2 inputs:st.connect = </Strands/UsdPrimvarReader.outputs:result>
        token inputs:wrapS = "clamp"
        token inputs:wrapT = "clamp"
        float3 outputs:rgb
    }

    def Shader "UsdPrimvarReader"
    {
        uniform token info:id = "UsdPrimvarReader_float2"
        string inputs:varname = "st"
        float2 outputs:result
    }
}
)usda";

}  // namespace

SdfPath Look::define_in(const Prim& scope) const {
  const Prim parent = texture.empty() ? scope : scope.define("Scope", identifier(texture.stem().string()));
  const Prim prim = parent.define("Material", material);
  if (texture.extension() == ".ptx")
    prim.set_asset("inputs:surfaceMap", texture);
  else if (!texture.empty())
    prim.reference(networks_file, SdfPath("/Strands")).set_asset("inputs:strandMap", texture);
  return prim.reference(library_file, SdfPath("/materials/" + material)).path();
}

Library::Library(std::filesystem::path top_folder)
    : top_folder_(std::move(top_folder)), layer_(library_file, "Scope", "materials") {}

TextureId Library::add(const Texture& texture) {
  const auto* const ptex = std::get_if<PtexTexture>(&texture);
  const auto* const image = std::get_if<ImageTexture>(&texture);
  require((ptex && ptex->contents) || (image && image->image), "such textures");
  const std::filesystem::path name =
      ptex ? ptex->file : std::filesystem::path(fmt::format("textures/strands/strand{}.exr", textures_.size()));
  const std::filesystem::path path = top_folder_.parent_path() / name;
  pbrt_out::create_folder(path.parent_path());
  if (ptex)
    pbrt_out::write_bytes(path, *ptex->contents);
  else
    write_exr(path, *image->image, image->encoding);
  textures_.push_back(".." / name);
  return static_cast<TextureId>(textures_.size() - 1);
}

MaterialId Library::add(const Material& material, std::string_view name) {
  const auto* const m = std::get_if<PrincipledMaterial>(&material);
  require(m && m->color.texture == TextureId::none, "materials but principled ones with constant inputs");
  const Prim prim = layer_.root().define("Material", materials_.emplace_back(identifier(name)));
  prim.reference(networks_file);
  prim.set("inputs:baseColor", SdfValueTypeNames->Color3f, to_usd(demo::display_encoded(m->color.value).as<float>()));
  prim.set("inputs:thinSurface", SdfValueTypeNames->Int, static_cast<int>(m->thin));
  // It runs from 0 to 2.
  const FloatInput diffuse_transmission{m->thin ? 2 * m->diffuse_transmission.value : 0,
                                        m->diffuse_transmission.texture};
  const std::pair<const char*, FloatInput> inputs[] = {
      {"inputs:anisotropic", m->anisotropic},
      {"inputs:clearcoat", m->clearcoat},
      {"inputs:clearcoatGloss", m->clearcoat_gloss},
      {"inputs:diffuseTransmission", diffuse_transmission},
      {"inputs:flatness", m->flatness},
      {"inputs:ior", m->eta},
      {"inputs:metallic", m->metallic},
      {m->passes_shadows ? "inputs:refractionGain" : "inputs:specularTransmission", m->specular_transmission},
      {"inputs:roughness", m->roughness},
      {"inputs:sheen", m->sheen},
      {"inputs:sheenTint", m->sheen_tint},
      {"inputs:specularTint", m->specular_tint}};
  for (const auto& [input_name, input] : inputs) {
    require(input.texture == TextureId::none, "textures but for colour");
    prim.set_float(input_name, input.value);
  }
  return static_cast<MaterialId>(materials_.size() - 1);
}

Look Library::look_of(const Appearance& appearance) const {
  Look look{materials_.at(static_cast<std::size_t>(appearance.material))};
  if (appearance.color != TextureId::none) look.texture = textures_.at(static_cast<std::size_t>(appearance.color));
  return look;
}

void Library::save() const {
  layer_.save(top_folder_);
  pbrt_out::write_bytes(top_folder_ / networks_file, networks);
}

void write_exr(const std::filesystem::path& path, const Image& image, const Encoding& encoding) {
  Picture picture{.width = image.width, .height = image.height, .window = {0, 0, image.width, image.height}};
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x) {
      const Rgb color = pbrt_out::linear_color(image, encoding, x, y);
      picture.rgba.insert(picture.rgba.end(), {color.x, color.y, color.z, 1});
    }
  write_picture(path, picture);
}

}  // namespace motu::usd_out
