#include <libdeflate.h>

#include <memory>

#include "fuzz/samples.h"
#include "fuzz/target.h"
#include "support/scratch_folder.h"
#include "texture/lookup.h"
#include "texture/ptex/format.h"
#include "texture/texture_store.h"

namespace motu::fuzz {
namespace {

/// Gives every zlib stream its right checksum, or no change to a table would get past the decompressor.
std::string with_zlib_checksums(std::string bytes) {
  static const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  static std::vector<char> inflated(1 << 17);
  for (std::size_t at = bytes.find('\x78'); at < bytes.size() && at + 6 < bytes.size();
       at = bytes.find('\x78', at + 1)) {
    std::size_t used = 0, made = 0;
    if ((0x7800 + static_cast<unsigned char>(bytes[at + 1])) % 31 != 0 ||
        libdeflate_deflate_decompress_ex(decompressor.get(), &bytes[at + 2], bytes.size() - at - 6, inflated.data(),
                                         inflated.size(), &used, &made) != LIBDEFLATE_SUCCESS)
      continue;
    const std::uint32_t sum = libdeflate_adler32(1, inflated.data(), made);
    for (int i = 0; i < 4; ++i) bytes[at + 2 + used + i] = static_cast<char>(sum >> (24 - 8 * i));
  }
  return bytes;
}

/// As a render does: in the middle, on edges and at corners, from the finest level to the coarsest.
void filter_ptex(const std::filesystem::path& file, int faces) {
  TextureStore store;
  store.add(PtexTexture{.file = file});
  store.set_memory_ceiling(0);
  store.finish();
  constexpr Vec2f places[] = {{0.3f, 0.4f}, {0, 0}, {1, 0}, {0.5f, 0.5f}, {0, 1}, {0.99f, 0.01f}};
  constexpr float footprints[] = {0, 0.01f, 0.3f, 2};
  for (int face = 0; face < faces; ++face) {
    for (int i = 0; i < 6; ++i) {
      const TexturePoint point{
          {0.f, 0.f}, 0.f, {0.9f, 0.1f}, face, {places[i].x, places[i].y}, footprints[(face + i) % 4]};
      evaluate_texture(store.table(), 0, point, first_lanes(1), /*exact=*/i != 3);
    }
  }
  store.throw_if_failed();
}

void read_ptex_input(std::string_view input) {
  const testing::ScratchFolder folder;
  const std::filesystem::path file = folder.write("faces.ptx", with_zlib_checksums(std::string(input)));
  const PtexReader reader(file);
  const std::size_t texel_bytes = reader.header().format.texel_bytes();
  const int faces = static_cast<int>(std::min(reader.header().faces, 6U));
  filter_ptex(file, faces);
  for (int face = 0; face < faces; ++face) {
    // Who asks for a whole face has seen its size. One that is constant may rightly be vast.
    if (texel_bytes << (reader.faces()[face].log_width + reader.faces()[face].log_height) > 1 << 18) continue;
    for (int level = 0; level < reader.levels(face); ++level) {
      const PtexReader::Level image = reader.read(face, level);
      ensure(image.texels.size() == texel_bytes * image.width * image.height, "a face has too few or too many texels");
    }
  }
  reader.metadata();
}

/// With an edit that makes face 2 a constant of 4x4 texels.
std::string edited_ptex() {
  using namespace std::string_view_literals;
  std::string bytes = sample_ptex();
  const PtexFace face{.log_width = 2, .log_height = 2, .flags = PtexFace::constant};
  bytes.replace(offsetof(ptex::Extension, edit_offset) + sizeof(ptex::Header), 8, 8, '\0');  // They follow all else.
  bytes.append("\0\x1f\0\0\0\2\0\0\0"sv).append(reinterpret_cast<const char*>(&face), sizeof face);
  return bytes.append("\0\0\0\0rgb"sv);
}

}  // namespace

Target ptex_target() {
  return {read_ptex_input,
          {sample_ptex(), edited_ptex(), sample_ptex({TexelType::u16, 2, 1}), sample_ptex({TexelType::f16, 4, 3, true}),
           sample_ptex({TexelType::f32, 1}), sample_ptex({TexelType::u8, 1, -1, true}, 4),
           sample_ptex({TexelType::f32, 3}, 7)}};
}

}  // namespace motu::fuzz
