// Pictures in EXR files, with room for channels that a `Picture` does not have.
#pragma once
#include <memory>
#include <span>
#include <string>

#include "motu/files.h"
#include "motu/image_io.h"

namespace motu {

/// Where a channel's values are in memory: 32 bits each, `stride` bytes apart, top row first.
struct ExrChannel {
  std::string name;
  bool is_float;  ///< Or else unsigned integers.
  const void* first;
  std::size_t stride;
};

std::vector<std::string> exr_channel_names(Aov aov);
/// Of the colours and layers that `picture` has room for.
std::vector<ExrChannel> exr_channels(const Picture& picture);
constexpr bool has_names(Aov aov) { return aov == Aov::geometry || aov == Aov::instance; }
/// The attribute that names the ids of a layer that `has_names`.
std::string manifest_attribute(Aov aov);

enum class ExrPacking : bool {
  zip,   ///< On all threads.
  none,  ///< Several times faster to write.
};

/// All of the picture, and `more` channels over its window.
void write_exr(const Picture& picture, std::span<const ExrChannel> more, ExrPacking packing, const WriteAt& write);

/// As `write_picture` with `PictureRows`, in strips of that many.
void write_exr(const Picture& outline, const PictureRows& rows, int strip_rows, const WriteAt& write);

/// By its first bytes.
bool is_exr_file(const std::filesystem::path& path);

/// An open file. Each call throws `Error`, naming it, if it is damaged.
class ExrReader {
 public:
  /// Reads only the header. Also throws `Error` if the file is no EXR, or its size is none that motu renders.
  explicit ExrReader(const std::filesystem::path& path);
  ~ExrReader();
  ExrReader(const ExrReader&) = delete;
  ExrReader& operator=(const ExrReader&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// The picture with its metadata, but with no values in its colours or its layers.
  const Picture& outline() const { return outline_; }
  bool has_channel(const std::string& name) const;
  /// Also fills the memory of `more`, which must be writable.
  Picture read(std::span<const ExrChannel> more = {});

 private:
  struct File;
  std::filesystem::path path_;
  std::unique_ptr<File> file_;
  Picture outline_;
};

}  // namespace motu
