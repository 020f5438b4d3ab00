// The payloads of binary messages.
#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "motu/image.h"

namespace motu::viewer {

/// `rgb` has three channels of 8 bits. Quickly rather than tightly. Nothing once `is_wanted` has said no.
std::optional<std::string> encode_png(const Image& rgb, const std::function<bool()>& is_wanted);

/// The lengths of the runs of 0 and of 255 in turn, in LEB128.
std::string encode_runs(std::span<const std::uint8_t> mask);

}  // namespace motu::viewer
