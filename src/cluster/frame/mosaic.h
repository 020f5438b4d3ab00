// One JPEG from regions that different ranks have encoded. A restart marker makes the blocks after it independent of
// those before, so the head has only to put the runs between markers in order.
#pragma once
#include <mutex>
#include <span>

#include "cluster/frame/layout.h"
#include "render/sample_buffer.h"

namespace motu::cluster {

/// Makes view transforms from their names, and keeps the last. Any thread may call it.
class Looks {
 public:
  /// Throws what `ocio_view` does.
  ViewTransform of(const ScreenLook& look);
  /// What it makes of a few colours, to tell whether two ranks have the same OpenColorIO config. Empty if it has none.
  std::vector<Rgb> fingerprint(const ScreenLook& look);
  bool matches(const ScreenLook& look, std::span<const Rgb> fingerprint);

 private:
  std::mutex mutex_;
  std::optional<OcioNames> names_;
  DisplayEncoder display_;
};

/// `picture` is one of the layout's regions.
std::string encode_region(const Picture& picture, const ViewTransform& look, const Layout& layout,
                          bool will_be_enlarged);

/// It decodes to the same pixels as the whole picture would, encoded at once.
std::string join_regions(std::span<const std::string> regions, const Layout& layout, bool will_be_enlarged);

}  // namespace motu::cluster
