// From a bake's traced texels to its map.
#pragma once
#include "bake/row_store.h"
#include "motu/bake.h"
#include "motu/ptex.h"
#include "render/atlas/ptex_layout.h"

namespace motu {

struct BakedMap::State {
  Bake::Mode mode{};
  std::optional<RowStore> image;  ///< One of these two.
  std::optional<PtexWriter> ptex;
};

/// What images and Ptex faces have in common.
class Finisher {
 public:
  /// `progress` hears only of denoising. Once it has cancelled that, the rest is finished without.
  Finisher(const RowStore& traced, Bake::Mode mode, const BakeOptions& options, RenderProgress progress);

  const RowStore& traced() const { return traced_; }
  const BakeOptions& options() const { return options_; }
  bool denoises() const { return options_.denoiser && !cancelled_; }
  bool cancelled() const { return cancelled_; }
  const Metadata& metadata() const { return metadata_; }

  /// `part` is padded, and stands for the traced rows from `y0` to `y1`.
  void denoise(Picture& part, int y0, int y1);
  /// The last step: values come within their mode's range, and are 0 where alpha is.
  void tidy(Picture& part) const;

 private:
  const RowStore& traced_;
  Bake::Mode mode_;
  const BakeOptions& options_;
  RenderProgress progress_;
  float typical_luminance_ = 1;
  bool cancelled_ = false;
  Metadata metadata_;
};

void finish_image(Finisher& finisher, RowStore& image);
void finish_ptex(Finisher& finisher, const PtexLayout& layout, std::optional<PtexWriter>& file);

/// How many rows of that width are worked on at a time.
inline int band_rows(const BakeOptions& options, int width) {
  constexpr std::size_t block = 16;  // The denoiser pools that many.
  return static_cast<int>(std::clamp<std::size_t>(options.band_texels / width / block * block, block, 1 << 16));
}

}  // namespace motu
