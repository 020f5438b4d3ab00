#include "demo/pbrt/files.h"

#include <bit>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "motu/error.h"

namespace motu::pbrt_out {

static_assert(std::endian::native == std::endian::little, "the PLY and PFM headers promise little-endian numbers");

void OutputFile::flush() {
  std::ofstream file(path_, std::ios::binary | (started_ ? std::ios::app : std::ios::trunc));
  file.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  file.close();
  if (!file) throw Error(Location{path_}, "cannot write: {}", std::generic_category().message(errno));
  started_ = true;
  buffer_.clear();
}

void create_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error(Location{path}, "cannot create the folder: {}", error.message());
}

void write_ply(const std::filesystem::path& path, const Mesh& mesh) {
  OutputFile file(path);
  const std::size_t triangles = mesh.indices.size() / 3;
  file.print("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", mesh.positions.size());
  file.print("property float x\nproperty float y\nproperty float z\n");
  if (!mesh.normals.empty()) file.print("property float nx\nproperty float ny\nproperty float nz\n");
  if (!mesh.uvs.empty()) file.print("property float u\nproperty float v\n");
  file.print("element face {}\nproperty list uchar int vertex_indices\n", triangles);
  if (!mesh.face_ids.empty()) file.print("property int face_indices\n");
  file.print("end_header\n");

  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    file.write_binary(mesh.positions[i]);
    if (!mesh.normals.empty()) file.write_binary(mesh.normals[i]);
    if (!mesh.uvs.empty()) file.write_binary(mesh.uvs[i]);
  }
  for (std::size_t i = 0; i < triangles; ++i) {
    file.write_binary(std::uint8_t{3});
    for (const std::uint32_t index : mesh.indices.subspan(3 * i, 3)) file.write_binary(index);
    if (!mesh.face_ids.empty()) file.write_binary(mesh.face_ids[i]);
  }
  file.flush();
}

void write_pfm(const std::filesystem::path& path, const Image& image, const Encoding& encoding, const Rgb& scale) {
  OutputFile file(path);
  file.print("PF\n{} {}\n-1.0\n", image.width, image.height);
  for (int y = image.height - 1; y >= 0; --y)
    for (int x = 0; x < image.width; ++x)
      for (int channel = 0; channel < 3; ++channel)
        file.write_binary(scale[channel] * encoding.to_linear(image.value(x, y, image.channels < 3 ? 0 : channel)));
  file.flush();
}

}  // namespace motu::pbrt_out
