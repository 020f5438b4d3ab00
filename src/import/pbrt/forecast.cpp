#include "import/pbrt/forecast.h"

#include <algorithm>
#include <array>

#include "motu/error.h"

namespace motu::pbrt {
namespace {

// Together these keep a survey to about a tenth of a second.
constexpr std::size_t survey_chunk_bytes = 32 << 10;
constexpr std::uint64_t max_surveyed_bytes = 128 << 20, max_tokenised_bytes = 16 << 20;
constexpr std::uint64_t max_head_bytes = 1 << 20;  ///< Of one file.

bool may_name_files(std::string_view text) {
  return std::ranges::any_of(std::array{"Include", "Import", "plymesh"},
                             [&](std::string_view word) { return text.find(word) != text.npos; });
}

}  // namespace

std::uint64_t read_head(const std::filesystem::path& text_file, std::uint64_t offset,
                        const std::function<void(const NamedFile&)>& use) {
  std::uint64_t tokenised = 0;
  try {
    TextSplitter splitter(text_file, cut_between_tokens, survey_chunk_bytes);
    TextChunk chunk;
    Tokens tokens;
    while (!chunk.is_last && chunk.offset < offset + max_head_bytes && tokenised < max_tokenised_bytes) {
      splitter.read(chunk);
      if (offset == 0 && !may_name_files(chunk.text)) break;
      tokenised += chunk.text.size();
      tokenise(chunk, tokens);
      for (const NamedFile& named : tokens.files)
        if (named.offset >= offset) use(named);
    }
  } catch (const Error&) {
    return tokenised;  // The reader meets it in its place.
  }
  return tokenised;
}

bool Forecast::expect(const std::filesystem::path& path) {
  const auto [entry, is_new] = files_.try_emplace(path.string());
  File& file = entry->second;
  if (is_new) {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(path, error);
    if (!error) file.size = size;
  }
  ++file.uses_to_come;
  log_.expect_bytes(file.size);
  return is_new;
}

std::uint64_t Forecast::notice(const std::filesystem::path& path) {
  if (!files_.contains(path.native())) expect(path);
  return files_.at(path.native()).size;
}

std::uint64_t Forecast::begin_reading(const std::filesystem::path& path) {
  notice(path);
  File& file = files_.at(path.native());
  if (file.uses_to_come == 0) expect(path);
  --file.uses_to_come;
  return file.size;
}

void Forecast::survey(const std::filesystem::path& text_file, std::uint64_t offset) {
  std::deque<std::filesystem::path> included;  // Level by level, so that the lists of files come before the data.
  survey_head(text_file, offset, included);
  for (; !included.empty() && surveyed_bytes_ < max_surveyed_bytes; included.pop_front())
    survey_head(included.front(), 0, included);
}

void Forecast::survey_head(const std::filesystem::path& text_file, std::uint64_t offset,
                           std::deque<std::filesystem::path>& included) {
  surveyed_bytes_ += survey_chunk_bytes;  // Opening a file costs about as much as reading a chunk.
  if (tokenised_bytes_ >= max_tokenised_bytes) return;
  tokenised_bytes_ += read_head(text_file, offset, [&](const NamedFile& named) {
    if (const std::filesystem::path path = finder_.find(named.name, InputLog::Use::contents).path;
        expect(path) && !named.is_mesh)
      included.push_back(path);
  });
}

}  // namespace motu::pbrt
