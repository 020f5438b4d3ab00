#include "import/scanner.h"

#include <algorithm>
#include <cstring>

namespace motu {
namespace {

constexpr std::ptrdiff_t buffer_bytes = 96 << 10;  // Stays in the L2 cache.

}  // namespace

Scanner::Scanner(const std::filesystem::path& path)
    : file_(path),
      buffer_(std::make_unique_for_overwrite<char[]>(buffer_bytes + 1)),
      cursor_(buffer_.get()),
      end_(cursor_) {
  refill();
  cursor_ += file_.byte_order_mark({cursor_, end_});
}

void Scanner::refill() {
  if (finished_ || end_ - cursor_ > max_token_bytes) return;
  const std::ptrdiff_t kept = end_ - cursor_;
  std::memmove(buffer_.get(), cursor_, kept);
  const auto count = static_cast<std::ptrdiff_t>(file_.read({buffer_.get() + kept, buffer_.get() + buffer_bytes}));
  bytes_read_ += count;
  finished_ = kept + count < buffer_bytes;
  buffer_[kept + count] = 0;
  cursor_ = buffer_.get();
  end_ = cursor_ + kept + count;
}

int Scanner::peek_slowly() {
  for (bool in_comment = false;; ++cursor_) {
    if (end_ - cursor_ <= max_token_bytes) refill();
    if (cursor_ == end_) return end_of_file;
    const char c = *cursor_;
    line_ += c == '\n';
    in_comment = (in_comment || c == '#') && c != '\n' && c != '\r';
    if (!in_comment && !is_white_space(c)) return static_cast<unsigned char>(c);
  }
}

std::string_view Scanner::word() {
  peek();
  const char *start = cursor_, *p = start;
  while (p != end_ && !ends_token(p)) ++p;
  if (p - start > max_token_bytes) fail("a shorter word");
  cursor_ = p;
  return {start, p};
}

std::string_view Scanner::rest_of_line() {
  refill();
  const char* start = cursor_;
  const char* stop = std::find_if(start, end_, [](char c) { return c == '\n' || c == '\r'; });
  const char* after = stop + std::strspn(stop, "\r");
  if (after - start > max_token_bytes) fail("a shorter line");
  cursor_ = after + (*after == '\n');
  ++line_;
  return {start, stop};
}

bool Scanner::accept_number(std::int32_t& value) {
  peek();
  const char* start = cursor_;
  double number = 0;
  if (accept_number(number) && is_int32(number)) {
    value = static_cast<std::int32_t>(number);
    return true;
  }
  cursor_ = start;
  return false;
}

void Scanner::fail(std::string_view expected) {
  peek();
  throw_unexpected(location(), {cursor_, end_}, expected);
}

}  // namespace motu
