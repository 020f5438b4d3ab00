#pragma once
#include <nlohmann/json.hpp>

#include <string>

namespace motu::cli {

using Json = nlohmann::ordered_json;

/// Plain ASCII, whatever bytes a scene's names hold.
inline std::string json_text(const Json& document) {
  return document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace motu::cli
