#include <libdeflate.h>

#include "fuzz/samples.h"
#include "fuzz/target.h"
#include "motu/image_io.h"
#include "motu/image_source.h"
#include "support/scratch_folder.h"

namespace motu::fuzz {
namespace {

/// Gives every chunk of a PNG file its right checksum, or no change to its header would get past libpng.
std::string with_png_checksums(std::string bytes) {
  for (std::size_t at = 8; bytes.starts_with("\x89PNG") && at + 12 <= bytes.size();) {
    std::size_t size = 0;
    for (int i = 0; i < 4; ++i) size = size << 8 | static_cast<unsigned char>(bytes[at + i]);
    if (at + 12 + size > bytes.size()) break;
    const std::uint32_t sum = libdeflate_crc32(0, &bytes[at + 4], 4 + size);
    for (int i = 0; i < 4; ++i) bytes[at + 8 + size + i] = static_cast<char>(sum >> (24 - 8 * i));
    at += 12 + size;
  }
  return bytes;
}

void read_image_input(std::string_view input) {
  const testing::ScratchFolder folder;
  const char* name = input.starts_with('\0') ? "image.tga" : "image";  // Targa files have no signature.
  const std::filesystem::path file = folder.write(name, with_png_checksums(std::string(input)));
  const auto source = open_image(file);
  if (std::int64_t{source->width} * source->height > 1 << 20) return;  // Within the limits, but slow.
  const Image image = read_image(file);
  ensure(image.width == source->width && image.height == source->height && image.channels == source->channels &&
             image.texels.size() == std::size_t{1} * image.width * image.height * image.channels * bytes_of(image.type),
         "an image differs from its header");
}

}  // namespace

Target image_target() {
  using namespace std::string_literals;
  Target target{
      read_image_input,
      {std::string(sample_ppm), "P5\n2 1\n65535\nabcd",
       "qoif\0\0\0\4\0\0\0\2\4\0\xfeRGB\xffRGBA\x55\xa1\x77\x09\xc2\0\0\0\0\0\0\0\1"s,
       "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\nabc\x80xyz\x81",
       "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x18\0bgrBGR"s, "GIF89a\1\0\1\0\x80\0\0rgbRGB,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s,
       "BM\x3a\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\1\0\0\0\1\0\0\0\1\0\x18\0"s + std::string(24, 0) + "bgr."}};
  Picture picture{.width = 5, .height = 3, .window = {0, 0, 5, 3}};
  for (int i = 0; i < 5 * 3 * 4; ++i) picture.rgba.push_back(static_cast<float>(i % 7) / 7);
  for (const char* name : {"a.png", "a.exr", "a.pfm", "a.jpg"}) target.seeds.push_back(encode_picture(name, picture));
  return target;
}

}  // namespace motu::fuzz
