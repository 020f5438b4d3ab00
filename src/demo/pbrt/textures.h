#pragma once
#include <array>
#include <map>
#include <vector>

#include "demo/pbrt/files.h"

namespace motu::pbrt_out {

/// Defines each texture when it is first used, since pbrt has one kind for colours and another for numbers.
class Textures {
 public:
  /// `layout` and `definitions` must outlive it.
  Textures(const Layout& layout, OutputFile& definitions) : layout_(layout), definitions_(definitions) {}

  /// Writes a Ptex file that is in memory at once, and does not keep it.
  TextureId add(const Texture& texture);

  /// The parameter `name`, as a constant or a texture.
  std::string color(std::string_view name, const ColorInput& input) { return input_parameter(name, input, colors); }
  std::string number(std::string_view name, const FloatInput& input);

  template <class T>
  Input<T> scaled(const Input<T>& input, float factor) {
    if (input.texture == TextureId::none) return {input.value * factor};
    return {.texture = add(ProductTexture{{.texture = input.texture}, {{factor, factor, factor}}})};
  }

  /// If `id` is Ptex, a directive that gives it the name `name`; else nothing.
  std::string ptex_directive(TextureId id, std::string_view name);

  /// The quoted path of an image texture's file, for a normal map.
  std::string image_file(TextureId id);

 private:
  enum Kind : std::uint8_t { colors, scalars };
  struct Entry {
    Texture texture;
    std::array<bool, 2> is_defined{};  ///< For each kind.
  };

  Entry& entry(TextureId id);
  std::string input_parameter(std::string_view name, const ColorInput& input, Kind kind);
  std::string write_image(const ImageTexture& texture, Kind kind);
  void write_ptex(PtexTexture& texture);

  /// A `Texture` directive from its class on.
  std::string describe(const ImageTexture& texture, Kind kind);
  std::string describe(const PtexTexture& texture, Kind kind);
  std::string describe(const ProductTexture& texture, Kind kind);
  std::string describe(const MixTexture& texture, Kind kind);
  std::string describe(const CheckerTexture& texture, Kind kind);
  std::string describe(const MatrixTexture&, Kind) const { return refuse("colour matrix"); }
  std::string describe(const MathTexture&, Kind) const { return refuse("arithmetic on textures but products"); }
  std::string describe(const UdimTexture&, Kind) const { return refuse("UDIM tiles"); }
  std::string describe(const BilinearTexture& texture, Kind kind);
  std::string describe(const DotsTexture& texture, Kind kind);
  std::string describe(const SolidTexture&, Kind) const { return refuse("solid textures"); }
  std::string describe(const FacingTexture&, Kind) const { return refuse("textures of the normal"); }
  std::string describe(const ProjectedTexture&, Kind) const { return refuse("projected textures"); }
  std::string refuse(std::string_view feature) const;

  const Layout& layout_;
  OutputFile& definitions_;
  std::vector<Entry> entries_;
  std::map<std::filesystem::path, std::weak_ptr<const std::string>> ptex_files_;
  int image_count_ = 0;
};

}  // namespace motu::pbrt_out
