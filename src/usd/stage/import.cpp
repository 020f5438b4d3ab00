#include "usd/stage/import.h"

namespace motu::usd {

UsdImport import_stage(const std::filesystem::path& file, SceneSink&, Diagnostics&, InputLog&, const UsdOptions&) {
  throw Error({file}, "USD stages cannot be read yet");
}

}  // namespace motu::usd
