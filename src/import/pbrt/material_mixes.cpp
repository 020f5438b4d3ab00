// The part of `Materials` that concerns `mix`. Its parameters, not the file's dialect, choose its conventions.
#include <algorithm>

#include "import/pbrt/materials.h"

namespace motu::pbrt {
namespace {

/// v4's list of parts, if the mix is written that way.
const Parameter* listed_parts(const Parameters& p) { return p.find("materials", type::string); }

/// In the order of `MixMaterial`: v3's amount is the share of its first material.
std::array<std::string, 2> names_of_parts(const Parameters& p) {
  const Parameter* list = listed_parts(p);
  if (!list) return {std::string(p.text("namedmaterial2", "")), std::string(p.text("namedmaterial1", ""))};
  list->expect_size(2);
  return {list->strings[0], list->strings[1]};
}

}  // namespace

Materials::Parts Materials::parts_by_name(const Parameters& mix) const {
  const auto [first, second] = names_of_parts(mix);
  return {names_.find(first), names_.find(second)};
}

bool Materials::are_parts_defined(const Definition& mix, int& mixes) {
  if (++mixes >= max_mix_parts) return true;  // `create` will refuse it.
  return std::ranges::all_of(parts_by_name(mix.parameters),
                             [&](int part) { return part != ScopedNames::none && is_defined(part, mixes); });
}

const Materials::Created& Materials::create_part(int number, const std::string& name, const Parameters& mix) {
  if (number == ScopedNames::none) {
    context_.mistake(mix.place, "the mix has the part {:?}; expected the name of a material", name);
    Parameters matte{mix.place};
    for (const std::string_view input : {"Kd", "sigma", "bumpmap"})
      if (const Parameter* given = mix.find(input, type::color | type::real | type::texture))
        matte.list.push_back(*given);
    number = intern({.kind = "matte", .parameters = std::move(matte)});
  }
  // A shape has room for one Ptex file, so a part keeps its own.
  Definition& part = definitions_[number];
  if (!part.whole)
    part.whole = part.created && part.created->color == TextureId::none ? *part.created : create_whole(part);
  if (part.whole->traits.invisible)
    throw Error(mix.place, "the mix has the part {:?}, which only bounds a medium; expected a surface", name);
  return *part.whole;
}

MixMaterial Materials::read_mix(const Definition& definition, Created& created) {
  const Parameters& p = definition.parameters;
  const bool is_v4 = listed_parts(p) != nullptr;
  if (!is_v4 && !context_.v3() && !p.has("namedmaterial1"))
    throw Error(p.place, "the mix has no parts; expected two names in \"string materials\"");
  if (++mix_depth_ >= max_mix_parts)
    throw Error(p.place, "the mix contains itself or nests too deeply; expected at most {} parts", max_mix_parts);
  const std::array<std::string, 2> names = names_of_parts(p);
  const Parts parts = context_.v3() ? definition.parts : parts_by_name(p);
  const Created& first = create_part(parts[0], names[0], p);
  const Created& second = create_part(parts[1], names[1], p);
  --mix_depth_;
  created.parts = first.parts + second.parts;
  if (created.parts > max_mix_parts)
    throw Error(p.place, "the mix has {} parts, with those of the mixes in it; expected at most {}", created.parts,
                max_mix_parts);

  MixMaterial mix{first.id, second.id};
  if (is_v4) {
    const FloatInput amount = textures_.number(p, "amount", 0.5f);
    mix.amount = {{amount.value, amount.value, amount.value}, amount.texture};
    p.ignore({"normalmap"});
  } else {
    mix.amount = textures_.color(p, "amount", mix.amount.value);
    mix.amplifies = mix.shares_relief = true;
    mix.relief = second.relief;
  }
  MaterialTraits& traits = created.traits;
  for (const MaterialTraits& part : {first.traits, second.traits}) {
    traits.textured |= part.textured;
    traits.anisotropic |= part.anisotropic;
    if (traits.ptex_name.empty()) traits.ptex_name = part.ptex_name;
  }
  traits.note(mix.amount.texture, textures_);
  context_.report_unused(p, "Material", "mix");
  return mix;
}

}  // namespace motu::pbrt
