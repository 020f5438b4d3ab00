#include "import/pbrt/token_stream.h"

#include "import/decimal.h"
#include "import/words.h"

namespace motu::pbrt {

TokenStream::TokenStream(ReadPool& pool, const std::filesystem::path& path, std::size_t chunk_bytes)
    : name_(path.string()), chunks_(pool, path, cut_between_tokens, tokenise, chunk_bytes) {}

void TokenStream::skip_to_token() {
  while (next_->kind >= Kind::continuation) {
    if (next_->kind == Kind::continuation) {
      const std::uint32_t comment_end = next_->offset + next_->size;
      for (++next_; !continues_marked_ && next_->offset < comment_end; ++next_)
        if (next_->kind == Kind::numbers) number_ += next_->size;
      continue;
    }
    if (chunk_ && chunk_->is_last) return;
    first_line_ += next_->line;
    next_ = seen_ = &no_token;
    chunk_ = chunks_.next();
    next_ = chunk_->parsed.list.data();
    number_ = chunk_->parsed.numbers.get();
    if (on_chunk) on_chunk(*chunk_);
  }
}

std::string_view TokenStream::rest() const {
  const char *p = chunk_->text.data() + next_->offset, *end = chunk_->text.data() + chunk_->text.size();
  for (std::size_t i = 0; i < taken_; ++i)
    p = std::find_if_not(std::find_if(p, end, is_white_space), end, is_white_space);
  return {p, end};
}

std::string_view TokenStream::word() {
  const Kind kind = peek();
  if (kind != Kind::keyword && kind != Kind::word && kind != Kind::numbers) return {};
  const std::string_view text = rest();
  const auto stop = std::ranges::find_if(text, ends_word);
  if (stop - text.begin() > max_token_bytes) fail("a shorter word");
  if (kind == Kind::numbers)
    skip_numbers(1);
  else
    ++next_;
  return {text.begin(), stop};
}

void TokenStream::quoted(std::string& text) {
  if (const std::string_view view = quoted_view(text); view.data() != text.data()) text = view;
}

std::string_view TokenStream::quoted_view(std::string& text) {
  if (peek() != Kind::string) fail("a quoted string");
  const Token& token = *next_++;
  if (token.spelling == Token::Spelling::unclosed)
    throw Error(location(), "a string is not closed; expected \" on the same line, within {} bytes", max_token_bytes);
  const std::string_view raw = token.inside(chunk_->text);
  if (token.spelling == Token::Spelling::plain) return raw;
  constexpr std::string_view escapes = "bfnrt\\'\"", meanings = "\b\f\n\r\t\\'\"";
  text.clear();
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const std::size_t escape = raw[i] == '\\' ? escapes.find(raw[i + 1]) : raw.npos;
    text += escape == raw.npos ? raw[i] : meanings[escape];
    i += escape != raw.npos;
  }
  return text;
}

template <class T>
bool TokenStream::accept_number(T& value) {
  std::conditional_t<std::is_integral_v<T>, double, T> number = 0;
  const Kind kind = peek();
  if (kind == Kind::numbers) {
    number = static_cast<decltype(number)>(*number_);
  } else {
    if (kind != Kind::word || next_->size > max_token_bytes) return false;
    const char *text = rest().data(), *end = text + next_->size;
    if (parse_number(text, end, number) != end) return false;
  }
  if (std::is_integral_v<T> && !is_int32(number)) return false;
  value = static_cast<T>(number);
  if (kind == Kind::numbers)
    skip_numbers(1);
  else
    ++next_;
  return true;
}

template bool TokenStream::accept_number(float&);
template bool TokenStream::accept_number(double&);
template bool TokenStream::accept_number(std::int32_t&);

bool TokenStream::accept_number_with_suffix(std::string_view suffixes, double& value) {
  if (peek() != Kind::word || next_->size > max_token_bytes) return false;
  const char *text = rest().data(), *last = text + next_->size - 1;
  if (suffixes.find(*last) == suffixes.npos || parse_number(text, last, value) != last) return false;
  ++next_;
  return true;
}

void TokenStream::fail(std::string_view expected) {
  peek();
  const std::string_view text = rest();
  const std::string_view taken = chunk_->text.substr(next_->offset, chunk_->text.size() - next_->offset - text.size());
  throw_unexpected({name_, line() + std::ranges::count(taken, '\n')}, text, expected);
}

}  // namespace motu::pbrt
