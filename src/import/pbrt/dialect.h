#pragma once
#include <filesystem>
#include <string_view>

#include "motu/input_log.h"
#include "motu/pbrt_dialect.h"

namespace motu::pbrt {

using Dialect = PbrtDialect;

struct DialectGuess {
  Dialect dialect;
  bool certain;
};

bool is_v4_material(std::string_view name);

/// Reads as little of the scene as shows which pbrt it was written for: usually up to `Film`.
DialectGuess detect_dialect(const std::filesystem::path& scene, InputLog& log);

}  // namespace motu::pbrt
