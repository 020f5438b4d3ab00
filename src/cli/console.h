// Text for people. Anything may have come from a scene file, so all of it passes through `printable`.
#pragma once
#include <string>
#include <string_view>

#include "motu/memory.h"

namespace motu::cli {

/// With escapes in place of control characters and of bytes that are not UTF-8.
std::string printable(std::string_view text);

/// A command's answer, as it is, on standard output. Throws `std::system_error` if that cannot be written.
void print_result(const std::string& text);

/// For the rest of the process, silences `say` and all signs of progress.
void be_quiet();
bool is_quiet();

/// One line on standard error.
void say(std::string_view line);
/// Likewise, however quiet the process is.
void warn(std::string_view line);
void say_error(std::string_view message);

/// "1 file", "2 files".
std::string counted(double count, std::string_view noun);
/// "4.2 s", "3 min 05 s", "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace motu::cli
