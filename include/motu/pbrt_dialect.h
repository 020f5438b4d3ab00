#pragma once
#include <cstdint>

namespace motu {

enum class PbrtDialect : std::uint8_t { v3, v4 };

/// "v3" or "v4", as `--dialect` spells them.
constexpr const char* name_of(PbrtDialect dialect) { return dialect == PbrtDialect::v3 ? "v3" : "v4"; }

}  // namespace motu
