#include "load/entry_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

namespace motu {
namespace {

/// Writes that cover whole huge pages of the file let the page cache keep those in one piece.
constexpr std::uint64_t chunk_bytes = 2 << 20;

/// At the end, so that the geometry starts the file on a huge page, and a file that is cut short has none.
/// Other builds read it to list the entry, so its layout must not change unless `magic` does.
struct Trailer {
  std::array<char, 8> magic{'m', 'o', 't', 'u', 's', 'c', 'n', '1'};
  std::uint64_t body_bytes = 0, title_bytes = 0, manifest_bytes = 0;
  Digest build, body, title_and_manifest;
};

/// All advice is only a wish: rays find the same bytes without it.
class Mapping {
 public:
  Mapping(const DiskFile& file, std::size_t bytes)
      : data_(static_cast<std::byte*>(mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.descriptor(), 0))),
        bytes_(bytes) {
    file.check(data_ != MAP_FAILED);
    madvise(data_, bytes_, MADV_HUGEPAGE);
  }
  ~Mapping() { munmap(data_, bytes_); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  /// Brings the file into the page cache, and leaves none of it mapped.
  void read_through(const std::stop_token& stop) const {
    constexpr int populate_read = 22;  // MADV_POPULATE_READ, which older headers lack.
    for (std::size_t at = 0; at < bytes_ && !stop.stop_requested(); at += chunk_bytes) {
      for (const int advice : {populate_read, MADV_DONTNEED})
        madvise(data_ + at, std::min<std::size_t>(chunk_bytes, bytes_ - at), advice);
    }
  }

 private:
  std::byte* data_;
  std::size_t bytes_;
};

}  // namespace

Extent EntryBody::add(std::span<const std::byte> bytes) {
  static constexpr std::array<std::byte, 64> line{};
  const Extent extent{size_, bytes.size()};
  const std::size_t padding = (line.size() - bytes.size() % line.size()) % line.size();
  pieces_.insert(pieces_.end(), {bytes, std::span(line).first(padding)});
  size_ += bytes.size() + padding;
  return extent;
}

std::uint64_t EntryContents::file_bytes() const {
  return body.size() + title.size() + manifest.size() + sizeof(Trailer);
}

void write_entry(const DiskFile& file, const EntryContents& contents, const std::stop_token& stop,
                 std::atomic<std::uint64_t>& written) {
  Hasher body;
  std::uint64_t at = 0;
  for (std::span<const std::byte> rest : contents.body.pieces()) {
    while (!rest.empty()) {
      if (stop.stop_requested()) throw std::runtime_error("the writing was interrupted");
      const auto part = rest.first(std::min<std::uint64_t>(rest.size(), chunk_bytes - at % chunk_bytes));
      body.add(part);
      file.write(at, part);
      rest = rest.subspan(part.size());
      written = at += part.size();
      // The disk starts at once, so that gigabytes of dirty pages do not pile up.
      if (at % chunk_bytes == 0 && !contents.is_temporary)
        sync_file_range(file.descriptor(), static_cast<off_t>(at - chunk_bytes), chunk_bytes, SYNC_FILE_RANGE_WRITE);
    }
  }
  const std::string text = contents.title + contents.manifest;
  const Trailer trailer{.body_bytes = at,
                        .title_bytes = contents.title.size(),
                        .manifest_bytes = contents.manifest.size(),
                        .build = build_digest(),
                        .body = body.digest(),
                        .title_and_manifest = Digest::of(text)};
  file.write(at, std::as_bytes(std::span(text)));
  file.write(at + text.size(), std::as_bytes(std::span(&trailer, 1)));
  file.check(contents.is_temporary || fdatasync(file.descriptor()) == 0);
}

std::shared_ptr<const EntryFile> write_temporary_entry(EntryContents contents, const std::stop_token& stop) {
  contents.is_temporary = true;
  const std::shared_ptr<const DiskFile> file = temporary_file(contents.file_bytes());
  std::atomic<std::uint64_t> written = 0;
  write_entry(*file, contents, stop, written);
  return std::make_shared<const EntryFile>(file);
}

EntryFile::EntryFile(const std::filesystem::path& path) : EntryFile(std::make_shared<DiskFile>(path, O_RDONLY)) {}

EntryFile::EntryFile(std::shared_ptr<const DiskFile> file) : file_(std::move(file)) {
  const auto require = [&](bool holds) {
    if (!holds) throw std::runtime_error(file_->path().string() + " is damaged");
  };
  const FileIdentity identity = file_->identity();
  require(identity.is_file() && identity.size >= sizeof(Trailer));
  const std::uint64_t end = identity.size - sizeof(Trailer);
  const auto trailer = file_->read<Trailer>(end);
  require(trailer.magic == Trailer{}.magic &&
          std::max({trailer.body_bytes, trailer.title_bytes, trailer.manifest_bytes}) <= end &&
          trailer.body_bytes + trailer.title_bytes + trailer.manifest_bytes == end);

  std::string text(end - trailer.body_bytes, 0);
  file_->read(trailer.body_bytes, std::as_writable_bytes(std::span(text)));
  require(Digest::of(text) == trailer.title_and_manifest);
  title_ = text.substr(0, trailer.title_bytes);
  manifest_ = std::move(text.erase(0, trailer.title_bytes));
  body_bytes_ = trailer.body_bytes;
  build_ = trailer.build;
  body_digest_ = trailer.body;
  digest_ = file_->digest(end, identity.size);
}

std::string EntryFile::read_body() const {
  std::string body(body_bytes_, 0);
  file_->read(0, std::as_writable_bytes(std::span(body)));
  return body;
}

std::jthread EntryFile::map(std::span<std::byte> addresses, std::uint64_t traced_bytes, Paging paging) const {
  file_->check(mmap(addresses.data(), addresses.size(), PROT_READ, MAP_SHARED | MAP_FIXED, file_->descriptor(), 0) !=
               MAP_FAILED);
  madvise(addresses.data(), addresses.size(), paging == Paging::ahead ? MADV_HUGEPAGE : MADV_RANDOM);
  if (paging == Paging::on_demand) {
    posix_fadvise(file_->descriptor(), 0, 0, POSIX_FADV_RANDOM);
    return {};
  }
  if (traced_bytes == 0) return {};
  // Through a mapping, since `readahead` gives small pages; and through one of its own, so that the process holds
  // only what rays reach, and the kernel knows to drop the rest first.
  return std::jthread([file = file_, traced_bytes](const std::stop_token& stop) {
    try {
      Mapping(*file, traced_bytes).read_through(stop);
    } catch (const std::system_error&) {
      return;  // Short of addresses. Rays will read it.
    }
  });
}

}  // namespace motu
