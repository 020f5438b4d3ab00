#include "import/pbrt/shapes.h"

#include <algorithm>

#include "import/pbrt/shape_reader.h"

namespace motu::pbrt {
namespace {

/// Turns any alpha that is not 0 into more than 1.
constexpr float opaque_unless_zero = 0x1p64f;

bool is_constant(const FloatInput& input) { return input.texture == TextureId::none; }

}  // namespace

void ShapeReader::read_alpha() {
  // In v3 only these have an alpha.
  if (context.v3() && kind != "trianglemesh" && kind != "plymesh") return;
  FloatInput alpha = textures.number(p, "alpha", 1);
  if (context.v3()) {  // It cuts only where the value is exactly 0.
    const auto cut = [&](const FloatInput& input) {
      if (is_constant(input)) return FloatInput{input.value == 0 ? 0.f : 1.f};
      const bool may_be_negative = textures.is_solid(input.texture);
      return textures.scaled(p.place, may_be_negative ? textures.product(p.place, input, input) : input,
                             opaque_unless_zero);
    };
    const FloatInput shadow = textures.number(p, "shadowalpha", 1);
    if (is_constant(shadow))
      appearance.visibility.shadow &= shadow.value != 0;
    else if (shadow.texture != alpha.texture)
      shadow_alpha = cut(is_constant(alpha) ? shadow : textures.product(p.place, alpha, shadow));
    alpha = cut(alpha);
  }
  if (!is_constant(alpha))
    appearance.alpha = alpha;
  else if (alpha.value > 0)
    appearance.alpha = {std::min(alpha.value, 1.f)};
  else
    appearance.visibility = invisible;
}

void ShapeReader::read_appearance() {
  appearance.visibility = Controls::visibility(p);
  appearance.tangent_rule = context.v3() ? TangentRule::pbrt_v3 : TangentRule::pbrt_v4;
  appearance.lit_by = controls.lit_by(p).value_or(default_channels);
  appearance.name = p.text("name", appearance.name);
  if (p.place.file) appearance.file = *p.place.file;
  read_alpha();

  const Materials::Created& material =
      materials.create(context.v3() ? materials.overridden(attributes.material, p) : attributes.material);
  appearance.material = material.id;
  appearance.material_name = material.name;
  appearance.color = material.color;
  traits = material.traits;
  if (appearance.name.empty()) appearance.name = traits.ptex_name.empty() ? material.name : traits.ptex_name;

  appearance.media = media.create(p.place, attributes.media);
  if (attributes.light) appearance.emission = attributes.light->emission;
  if (traits.invisible && !(appearance.emission && context.v3())) {
    if (appearance.emission) {
      context.report(Finding::note, p.place, "an area light on an \"interface\" does not emit");
      appearance.emission.reset();
    }
    appearance.media.hollow = appearance.media.front != appearance.media.back;
    // Those of v3's integrators that know no media take it for an obstacle to light.
    const bool blocks = context.v3() && !context.heeds_media && appearance.visibility.shadow;
    if (!appearance.media.hollow) appearance.visibility = {.camera = false, .shadow = blocks, .bounce = false};
  }
  traits.textured |= !is_constant(appearance.alpha) || appearance.displacement ||
                     (appearance.emission && appearance.emission->texture != TextureId::none);
  context.report_unused(p, "Shape", kind);
}

std::span<const Vec3f> ShapeReader::with_later_keys(std::span<const Vec3f> first, std::string_view name,
                                                    std::vector<Vec3f>& all) const {
  const Parameter* parameter = p.find(name, type::triple);
  const std::span<const Vec3f> later = array_of<Vec3f>(parameter);
  if (later.empty()) return first;
  if (first.empty() || later.size() % first.size() || later.size() / first.size() >= max_keys)
    throw Error(parameter->place, "\"{}\" has {} entries; expected {} for each of at most {} later keys", name,
                later.size(), first.size(), max_keys - 1);
  all.assign(first.begin(), first.end());
  all.insert(all.end(), later.begin(), later.end());
  return all;
}

void Shapes::add(std::string_view kind, const Parameters& parameters, const Transform& parent_from_shape,
                 const ShapeAttributes& attributes) {
  ShapeReader shape{*this, kind, parameters, parent_from_shape, attributes};
  if (kind == "curve")
    add_curve(shape);
  else if (!add_mesh(shape) && !add_quadric(shape))
    context.report(context.unknown_kind(), parameters.place, "pbrt has no Shape {:?}, so it is left out", kind);
  spare_quads = shape.spare_quads;
}

}  // namespace motu::pbrt
