#include "import/pbrt/refinement.h"

#include <algorithm>

namespace motu::pbrt {
namespace {

std::vector<float> read_sharpness(const Parameters& p, std::string_view name, std::size_t count,
                                  std::string_view thing) {
  const Parameter* parameter = p.find(name, type::real);
  if (!parameter || parameter->size() <= 1)
    return std::vector(count, p.not_negative(name, Subdivision::infinitely_sharp));
  for (const float sharpness : one_for_each<float>(parameter, count, thing))
    if (!(sharpness >= 0)) throw Error(parameter->place, "\"{}\" holds {}; expected 0 or more", name, sharpness);
  return parameter->reals;
}

}  // namespace

const Subdivision* SubdivisionRequest::read_catmull_clark(const Parameters& p, std::size_t vertices) {
  if (!p.has("subdivide") && !p.has("creases") && !p.has("corners") && !p.has("boundary")) return nullptr;
  const std::span<const std::uint32_t> ends = vertex_numbers(p.find("creases", type::integer), 2, vertices);
  for (const float sharpness : read_sharpness(p, "creasesharpness", ends.size() / 2, "crease"))
    creases_.push_back({ends[2 * creases_.size()], ends[2 * creases_.size() + 1], sharpness});
  const std::span<const std::uint32_t> corners = vertex_numbers(p.find("corners", type::integer), 1, vertices);
  for (const float sharpness : read_sharpness(p, "cornersharpness", corners.size(), "corner"))
    corners_.push_back({corners[corners_.size()], sharpness});

  using enum Subdivision::Boundary;
  constexpr Subdivision::Boundary boundaries[] = {edges_and_corners, edges, none};
  subdivision_ = {.level = p.integer("subdivide", 0, 0),
                  .boundary = boundaries[p.choice("boundary", {"edgesandcorners", "edges", "none"})],
                  .creases = creases_,
                  .corners = corners_};
  return &subdivision_;
}

const Subdivision* SubdivisionRequest::read_loop(const Parameters& p) {
  p.ignore({"scheme"});
  subdivision_ = {Subdivision::Scheme::loop, p.integer("levels", p.integer("nlevels", 3, 0), 0)};
  return &subdivision_;
}

void SubdivisionRequest::renumber(std::span<const std::uint32_t> sources, std::size_t vertices) {
  if (creases_.empty() && corners_.empty()) return;
  // Any copy of a vertex will do, since subdivision welds them.
  constexpr std::uint32_t unused = UINT32_MAX;
  std::vector<std::uint32_t> copies(vertices, unused);
  for (std::uint32_t i = 0; i < sources.size(); ++i) copies[sources[i]] = i;
  for (Subdivision::Crease& crease : creases_) crease = {copies[crease.from], copies[crease.to], crease.sharpness};
  for (Subdivision::Corner& corner : corners_) corner.vertex = copies[corner.vertex];
  std::erase_if(creases_,
                [](const Subdivision::Crease& crease) { return crease.from == unused || crease.to == unused; });
  std::erase_if(corners_, [](const Subdivision::Corner& corner) { return corner.vertex == unused; });
  subdivision_.creases = creases_;
  subdivision_.corners = corners_;
}

std::optional<Displacement> read_displacement(const Parameters& p, bool is_pbrts, Context& context,
                                              Textures& textures) {
  const bool is_extension = std::ranges::any_of(
      p.list, [](const Parameter& parameter) { return parameter.is_extension && parameter.name == "displacement"; });
  if (!is_pbrts && !is_extension) return {};
  const float edge_length = is_extension ? p.not_negative("edgelength", 0) : p.positive("edgelength", 1);
  if (!p.find("displacement", type::texture)) return {};
  const FloatInput height = textures.number(p, "displacement", 0);
  Displacement displacement{is_extension ? height.texture : textures.in_render_space(p.place, height.texture),
                            p.number("displacementscale", 1), p.number("displacementoffset", 0),
                            edge_length * context.edge_length_scale};
  if (height.texture == TextureId::none) displacement.offset += height.value * displacement.scale;
  return displacement;
}

}  // namespace motu::pbrt
