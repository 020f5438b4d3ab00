#include "import/input_file.h"

#include <zlib.h>

#include <cerrno>
#include <vector>

#include "motu/error.h"

namespace motu {
namespace {

/// Whether the `unpacked` bytes that have come from `file` are more than `spare` beyond the ratio.
bool outgrows(gzFile file, std::uint64_t unpacked, std::uint64_t spare) {
  return unpacked > spare + InputFile::max_ratio * static_cast<std::uint64_t>(gzoffset(file));
}

constexpr std::uint64_t suspicious_bytes = 4 << 20;

}  // namespace

void InputFile::Close::operator()(gzFile_s* file) const { gzclose(file); }

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    throw Error(Location{name_}, "{}; expected a file to read", error ? error.message() : "this is a folder or device");
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) throw Error(Location{name_}, "cannot be read: {}", std::generic_category().message(errno));
  size_ = std::filesystem::file_size(path);
  compressed_ = !gzdirect(file_.get());
}

std::size_t InputFile::read(std::span<char> bytes) {
  const int count = gzread(file_.get(), bytes.data(), bytes.size());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw Error(Location{name_}, "cannot be read: {}", std::generic_category().message(errno));
  if (status != Z_OK) throw Error(Location{name_}, "the gzip data is damaged or cut short");
  unpacked_ += count;
  if (compressed_ && unpacked_ > known_harmless_ && outgrows(file_.get(), unpacked_, suspicious_bytes))
    look_ahead_for_bomb();
  return count;
}

/// Unpacks a second time and keeps nothing, so that the refusal comes before the caller has filled its memory. It goes
/// at least twice as far as the caller, so all such passes together cost a few times one reading.
void InputFile::look_ahead_for_bomb() {
  const std::unique_ptr<gzFile_s, Close> scout(gzopen(name_.c_str(), "rbe"));
  std::vector<char> buffer(256 << 10);
  for (known_harmless_ = 0;
       known_harmless_ < 2 * unpacked_ || outgrows(scout.get(), known_harmless_, suspicious_bytes);) {
    const int count = gzread(scout.get(), buffer.data(), buffer.size());
    if (count <= 0) return;  // The caller meets any damage in its place.
    known_harmless_ += count;
    if (outgrows(scout.get(), known_harmless_, spare_bytes))
      throw Error(Location{name_},
                  "the first {} bytes of gzip data unpack to {}; expected at most {} times as many and {} MiB. If that "
                  "is meant, unpack the file",
                  gzoffset(scout.get()), known_harmless_, max_ratio, spare_bytes >> 20);
  }
}

std::size_t InputFile::byte_order_mark(std::string_view start) const {
  const bool is_every_other_byte_zero =
      start.size() >= 4 && !start[0] == !start[2] && !start[1] == !start[3] && !start[0] != !start[1];
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || is_every_other_byte_zero)
    throw Error(Location{name_}, "the text is UTF-16; expected it to be saved as UTF-8");
  return start.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::uint64_t InputFile::offset_on_disk() const { return gzoffset(file_.get()); }

}  // namespace motu
