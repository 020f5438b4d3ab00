#pragma once
#include <filesystem>
#include <vector>

namespace motu::pbrt {

struct SpectrumFile {
  std::vector<float> numbers;  ///< A wavelength, its value, the next wavelength...
  bool has_text = false;       ///< Outside comments. It was skipped.
};

/// Reads numbers with white space, commas, semicolons or quotes between them. Skips "nm", and the rest of a line from
/// any other text outside a pair, such as the heading of a table. Throws `Error` for what could be misread: decimal
/// commas, a third column, or text in place of a value.
SpectrumFile read_spectrum_file(const std::filesystem::path& path);

}  // namespace motu::pbrt
