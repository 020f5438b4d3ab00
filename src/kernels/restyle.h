// Materials as `Job::regularize` and `Job::force_diffuse` change them, between the texture stage and shading.
#pragma once
#include <span>

#include "kernels/module.h"
#include "kernels/vertex.h"

namespace motu::inline MOTU_TARGET {

/// Rewrites the vertices' material inputs, and returns the shader that reads them.
ShaderRecord restyle(const Job& job, const ShaderRecord& shader, std::span<Vertex> vertices);

}  // namespace motu::inline MOTU_TARGET
