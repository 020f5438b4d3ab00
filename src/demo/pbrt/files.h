// The files that a written scene is made of. Every failure throws `Error` with the path and the system's reason.
#pragma once
#include <fmt/format.h>

#include <filesystem>
#include <string_view>

#include "motu/image.h"
#include "motu/scene_sink.h"

namespace motu::pbrt_out {

/// A buffered file that is open only while it is flushed, so that any number can be under way.
/// What is not flushed is lost.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path) : path_(std::move(path)) {}

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }

  template <class T>
  void write_binary(const T& value) {
    const char* const bytes = reinterpret_cast<const char*>(&value);
    buffer_.append(bytes, bytes + sizeof(T));
    flush_if_full();
  }

  void flush();

 private:
  void flush_if_full() {
    if (buffer_.size() >= 1 << 20) flush();
  }

  std::filesystem::path path_;
  fmt::memory_buffer buffer_;
  bool started_ = false;
};

void create_folder(const std::filesystem::path& path);

/// Binary PLY, as triangles: pbrt would read a quad as a curved patch.
void write_ply(const std::filesystem::path& path, const Mesh& mesh);

/// Linear RGB: the image, decoded and then multiplied by `scale`.
void write_pfm(const std::filesystem::path& path, const Image& image, const Encoding& encoding, const Rgb& scale);

}  // namespace motu::pbrt_out
