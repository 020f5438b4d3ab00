#include "import/pbrt/spectrum_file.h"

#include "import/scanner.h"

namespace motu::pbrt {
namespace {

constexpr std::size_t max_spectrum_numbers = 1 << 20;

/// False if it stopped at text.
bool read_spectrum_word(std::string_view word, SpectrumFile& file) {
  const char* end = word.data() + word.size();
  for (const char* at = word.data(); at != end;) {
    if (*at == ',' || *at == ';') {
      ++at;
    } else if (!file.numbers.empty() && std::string_view(at, end).starts_with("nm")) {
      at += 2;
    } else {
      float number = 0;
      const bool is_letter = (*at | 0x20) >= 'a' && (*at | 0x20) <= 'z';  // "nanometres" begins like a NaN.
      at = is_letter ? nullptr : parse_number(at, end, number);
      if (!at) return false;
      file.numbers.push_back(number);
    }
  }
  return !word.empty();
}

}  // namespace

SpectrumFile read_spectrum_file(const std::filesystem::path& path) {
  Scanner in(path);
  SpectrumFile file;
  while (in.peek() != Scanner::end_of_file) {
    if (!read_spectrum_word(in.word(), file)) {
      file.has_text = true;
      in.rest_of_line();
    }
    if (file.numbers.size() > max_spectrum_numbers)
      throw Error(in.location(), "the spectrum is too long; expected at most {} numbers", max_spectrum_numbers);
  }
  return file;
}

}  // namespace motu::pbrt
