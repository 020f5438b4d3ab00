#include "usd/materialx/file_format.h"

#include <dlfcn.h>
#include <pxr/base/plug/registry.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolvedPath.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/sdf/fileFormat.h>

#include <filesystem>

#include "motu/error.h"
#include "usd/materialx/document.h"

namespace motu::usd {

using namespace pxr;

/// plugInfo.json names it.
class MaterialXFormat final : public SdfFileFormat {
 public:
  MaterialXFormat() : SdfFileFormat(TfToken("mtlx"), TfToken("1.0"), TfToken("usd"), "mtlx") {}

  bool CanRead(const std::string& file) const override { return IsSupportedExtension(file); }

  bool Read(SdfLayer* layer, const std::string& file, bool) const override {
    const std::shared_ptr<ArAsset> asset = ArGetResolver().OpenAsset(ArResolvedPath(file));
    try {
      const std::shared_ptr<const char> text = asset && asset->GetSize() > 0 ? asset->GetBuffer() : nullptr;
      if (!text) throw Error(Location{file}, "it is empty or cannot be read; expected a MaterialX document");
      layer->TransferContent(translate_materialx({text.get(), asset->GetSize()}, file));
      return true;
    } catch (const Error& error) {
      TF_RUNTIME_ERROR("%s", error.what());
      return false;
    }
  }
};

void register_materialx_format() {
  Dl_info module{};
  dladdr(reinterpret_cast<void*>(&register_materialx_format), &module);
  SDF_DEFINE_FILE_FORMAT(MaterialXFormat, SdfFileFormat);
  const std::filesystem::path folder = std::filesystem::absolute(module.dli_fname).parent_path();
  PlugRegistry::GetInstance().RegisterPlugins((folder / "motu_materialx/plugInfo.json").string());
}

}  // namespace motu::usd
