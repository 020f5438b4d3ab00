#pragma once
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;

namespace motu {

/// A file that is read once from its start, and unpacked if it is gzipped.
class InputFile {
 public:
  /// No start of a gzipped file may unpack to more than `spare_bytes` beyond `max_ratio` times its size. Scenes shrink
  /// about 5 times, and deflate can do 1,032.
  static constexpr std::uint64_t spare_bytes = 256 << 20, max_ratio = 100;

  /// Throws `Error` unless `path` is a readable, regular file.
  explicit InputFile(const std::filesystem::path& path);

  /// Fills `bytes`, which are fewer than 2^31, unless the file ends first. Returns how many it read.
  std::size_t read(std::span<char> bytes);
  /// The length of the byte order mark with which the text `start` begins. Throws `Error` if that is UTF-16.
  std::size_t byte_order_mark(std::string_view start) const;

  const std::string& name() const { return name_; }
  bool is_compressed() const { return compressed_; }
  std::uint64_t size_on_disk() const { return size_; }
  std::uint64_t offset_on_disk() const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  void look_ahead_for_bomb();

  std::string name_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::uint64_t size_ = 0;
  std::uint64_t unpacked_ = 0, known_harmless_ = 0;
  bool compressed_ = false;
};

}  // namespace motu
