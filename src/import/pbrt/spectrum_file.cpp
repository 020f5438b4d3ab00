#include "import/pbrt/spectrum_file.h"

#include <cmath>
#include <string>

#include "import/decimal.h"
#include "import/text_splitter.h"
#include "import/words.h"

namespace motu::pbrt {
namespace {

constexpr std::size_t max_spectrum_numbers = 1 << 20, max_spectrum_bytes = 32 << 20;

/// Whether `line` has commas between digits, other marks between its numbers, and no points: as in "400;0,5".
bool has_decimal_commas(std::string_view line, std::size_t numbers) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::size_t commas = 0;
  for (std::size_t i = 1; i + 1 < line.size(); ++i)
    commas += line[i] == ',' && is_digit(line[i - 1]) && is_digit(line[i + 1]);
  return commas > 0 && commas + 1 < numbers && line.find('.') == line.npos;
}

void append_line(std::string_view line, const Location& where, SpectrumFile& file) {
  std::vector<float>& numbers = file.numbers;
  constexpr std::string_view separators = " \t\v\f,;\"";
  const std::size_t before = numbers.size();
  for (std::size_t start = 0, stop = 0; (start = line.find_first_not_of(separators, stop)) != line.npos;) {
    stop = std::min(line.find_first_of(separators, start), line.size());
    std::string_view word = line.substr(start, stop - start);
    if (word.ends_with("nm")) word.remove_suffix(2);
    if (word.empty()) continue;
    float number = 0;
    const char *end = std::to_address(word.end()), *after = parse_number(std::to_address(word.begin()), end, number);
    if (after != end) {
      const bool is_title = numbers.empty(), is_remark = numbers.size() % 2 == 0 && (!after || !std::isfinite(number));
      if (!is_title && !is_remark) throw_unexpected(where, word, "a wavelength or a value");
      file.has_text = true;
      break;
    }
    if (numbers.size() == max_spectrum_numbers)
      throw Error(where, "the spectrum is too long; expected at most {} numbers", max_spectrum_numbers);
    numbers.push_back(number);
  }
  const std::size_t count = numbers.size() - before;
  if (has_decimal_commas(line, count))
    throw Error(where, "found {:?}, with decimal commas; expected points, as in 0.5", line.substr(0, 40));
  if (count > 1 && count % 2 && line.find_first_of(",;") != line.npos)
    throw Error(where, "found {} columns; expected a wavelength and a value", count);
}

}  // namespace

SpectrumFile read_spectrum_file(const std::filesystem::path& path) {
  Location where{path.string(), 1};
  const auto whole_file = [&](std::string_view text) -> std::size_t {
    if (text.size() < max_spectrum_bytes) return 0;
    throw Error(Location{where.file}, "the spectrum is too long; expected less than {} bytes", max_spectrum_bytes);
  };
  TextChunk chunk;
  TextSplitter(path, whole_file, 64 << 10).read(chunk);

  SpectrumFile file;
  for (std::string_view rest = chunk.text; !rest.empty(); ++where.line) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    append_line(line.substr(0, line.find('#')), where, file);
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : !rest.empty());
  }
  return file;
}

}  // namespace motu::pbrt
