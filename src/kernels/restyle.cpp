// A file of its own, since a second use of each BSDF would change how the compiler inlines them in the wavefront.
#include "kernels/restyle.h"

namespace motu::inline MOTU_TARGET {
namespace {

/// By pbrt-v4's rule, which leaves alone what is already rough.
void roughen(const Vec2& alpha, Mask where, Float* slots) {
  const auto wider = [&](Float a) { return select(where & (a < 0.3f), clamp(2.f * a, 0.1f, 0.3f), a); };
  slots[0] = wider(alpha.x);
  slots[1] = wider(alpha.y);
}

ShaderRecord regularize(const ShaderRecord& shader, std::span<Vertex> vertices) {
  const bool has_base = shader.type == MaterialType::coated_conductor;
  if (!has_base && shader.type != MaterialType::conductor && shader.type != MaterialType::dielectric &&
      shader.type != MaterialType::coated_diffuse)
    return shader;
  for (Vertex& vertex : vertices) {
    const Inputs in{shader, vertex.material};
    const Mask scattered = vertex.state.has(mark::scattered);
    roughen(read_alpha(in), scattered, vertex.material.slots + slot::roughness);
    if (has_base) roughen(read_base_alpha(in), scattered, vertex.material.slots + slot::base_roughness);
  }
  ShaderRecord rough = shader;
  rough.mapping = rough.base_mapping = RoughnessMapping::alpha;
  rough.constant_slots |= 3u << slot::roughness;
  if (has_base) rough.constant_slots |= 3u << slot::base_roughness;
  return rough;
}

/// The colour is the mean weight of a few samples of the material's own BSDF.
ShaderRecord force_diffuse(const MaterialTable& table, const ShaderRecord& shader, std::span<Vertex> vertices) {
  if (shader.type == MaterialType::phase) return shader;
  constexpr int samples = 4;
  for (Vertex& vertex : vertices) {
    const PathState& state = vertex.state;
    Color sum = splat(0.f);
    const Vec3 wo = vertex.normals.frame.to_local(-vertex.incoming);
    with_bsdf(table, shader, vertex.material, wo, vertex.active, [&](const auto& bsdf) {
      const Float u_lobe = state.sampler.get1(dimension_at(state, dimension::lobe_and_roulette, 1));
      for (int i = 0; i < samples; ++i) {
        const Vec2 u = state.sampler.get2(dimension_at(state, dimension::direction, i + 1));
        sum += bsdf.sample((u_lobe + static_cast<float>(i)) * (0.999999f / samples), u, vertex.active).weight;
      }
    });
    for (int channel = 0; channel < 3; ++channel)
      vertex.material.slots[slot::color + channel] = sum[channel] * (1.f / samples);
  }
  return {.type = MaterialType::diffuse, .constant_slots = 7u << slot::color};
}

}  // namespace

ShaderRecord restyle(const Job& job, const ShaderRecord& shader, std::span<Vertex> vertices) {
  return job.force_diffuse ? force_diffuse(job.scene.materials, shader, vertices) : regularize(shader, vertices);
}

}  // namespace motu::inline MOTU_TARGET
