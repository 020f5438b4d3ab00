// From Hydra's material networks to a `Look`, for the stage importer and the render delegate alike.
#pragma once
#include <pxr/imaging/hd/material.h>

#include <memory>
#include <span>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "usd/looks/look.h"

namespace motu::usd {

namespace looks {
class TextureFiles;
}

/// In order of preference: mtlx, ri, the universal one (the empty token), glslfx.
const pxr::TfTokenVector& material_contexts();

/// Keeps texture files open between calls, so that an unchanged file gives the same `ImageTexture::source`, and with it
/// the tiles that are cached. Use from one thread at a time.
class LookTranslator {
 public:
  /// `log` must outlive the translator.
  explicit LookTranslator(InputLog& log = InputLog::ignored());
  ~LookTranslator();

  /// `networks` are those of the material at `path`, in the order of `material_contexts`. The first that is understood
  /// counts. With none, as for a shape that has no material, the look is that of `displayColor` and `displayOpacity`.
  /// Bad input is replaced and reported, and never throws. An empty `primvars` finds nothing.
  Look translate(const std::string& path, std::span<const pxr::HdMaterialNetwork2> networks,
                 const PrimvarLookup& primvars, Diagnostics& diagnostics);

 private:
  std::unique_ptr<looks::TextureFiles> files_;
};

}  // namespace motu::usd
