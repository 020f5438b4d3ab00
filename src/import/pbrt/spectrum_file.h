#pragma once
#include <filesystem>
#include <vector>

namespace motu::pbrt {

struct SpectrumFile {
  std::vector<float> numbers;  ///< A wavelength, its value, the next wavelength...
  bool has_text = false;       ///< Outside comments. It was skipped.
};

/// Reads numbers with white space, commas or semicolons between them. Skips units after a number, and the rest of a
/// line from any other text, such as the heading of a table. Throws `Error` if there are too many.
SpectrumFile read_spectrum_file(const std::filesystem::path& path);

}  // namespace motu::pbrt
