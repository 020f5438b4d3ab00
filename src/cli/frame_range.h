// --frames, and the frames' numbers in file names.
#pragma once
#include <filesystem>
#include <string_view>
#include <vector>

namespace motu::cli {

/// The frames of FIRST[:LAST[xSTEP]], to a millionth. Throws `Error`.
std::vector<double> parse_frames(std::string_view text);

/// Whether the file's own name has a run of `#`.
bool has_placeholder(const std::filesystem::path& path);
/// Each run of `#` in the file's own name becomes the frame, padded with zeros to its length. Decimals follow where the
/// frame has any; `###.##` asks for two always, and throws `Error` if the frame needs more.
std::filesystem::path path_at_frame(const std::filesystem::path& path, double frame);

}  // namespace motu::cli
