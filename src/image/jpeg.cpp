#include "motu/jpeg.h"

#include <turbojpeg.h>

#include <memory>
#include <stdexcept>

namespace motu {

std::string encode_jpeg(const Image& rgb, bool will_be_enlarged, int restart_blocks) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  if (!encoder) throw std::bad_alloc();
  tj3Set(encoder.get(), TJPARAM_QUALITY, 88);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, will_be_enlarged ? TJSAMP_444 : TJSAMP_420);
  tj3Set(encoder.get(), TJPARAM_RESTARTBLOCKS, restart_blocks);
  const auto* pixels = reinterpret_cast<const unsigned char*>(rgb.texels.data());
  unsigned char* jpeg = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(encoder.get(), pixels, rgb.width, 0, rgb.height, TJPF_RGB, &jpeg, &size);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(jpeg, tj3Free);
  if (status != 0) throw std::runtime_error(tj3GetErrorStr(encoder.get()));
  return {reinterpret_cast<const char*>(jpeg), size};
}

}  // namespace motu
