#pragma once
#include <functional>
#include <span>
#include <string>

#include "import/chunk_reader.h"
#include "import/pbrt/lexer.h"
#include "motu/error.h"

namespace motu::pbrt {

/// The tokens of one file in order, while all threads find those to come. A view lasts until the next call.
class TokenStream {
 public:
  using Kind = Token::Kind;
  using Chunk = ChunkReader<Tokens>::Chunk;

  /// Throws `Error` unless `path` is a readable, regular file.
  TokenStream(ReadPool& pool, const std::filesystem::path& path, std::size_t chunk_bytes);

  /// Hears of each chunk when the stream reaches it.
  std::function<void(const Chunk&)> on_chunk;

  Kind peek() {
    if (next_->kind >= Kind::continuation) [[unlikely]]
      skip_to_token();
    seen_ = next_;
    return next_->kind;
  }

  /// Of the token that was last peeked at or read.
  bool is_marked() const { return seen_->is_marked; }
  std::uint64_t line() const { return line_of(*seen_); }
  std::uint64_t offset() const { return chunk_->offset + seen_->offset; }
  Location location() const { return {name_, line()}; }

  /// While this is on, a `#motu` comment is read whatever it goes on with.
  void continue_marked(bool on) { continues_marked_ = on; }

  /// Consumes the next token if it is this bracket.
  bool accept(Kind bracket) {
    if (peek() != bracket) return false;
    ++next_;
    return true;
  }
  /// Null, and consumes nothing, unless the next token is a keyword.
  const Syntax* accept_keyword() { return peek() == Kind::keyword ? &grammar[next_++->syntax] : nullptr; }
  /// The next token, if it is neither a bracket nor quoted; else empty.
  std::string_view word();
  /// Reads a quoted string, decoding its escapes.
  void quoted(std::string& text);
  /// Likewise, but uses `text` only if there are escapes.
  std::string_view quoted_view(std::string& text);

  /// Reads a number if the next token is one: a float or double, which may become infinite, or a 32-bit integer,
  /// however it is spelt.
  template <class T>
  bool accept_number(T& value);
  /// Reads a number with one more character of `suffixes` stuck to it, as in "0.5,", if the next token is that.
  bool accept_number_with_suffix(std::string_view suffixes, double& value);
  /// Some or all of the numbers that come next. Each rounds to the float that `accept_number` would give.
  std::span<const double> peek_numbers() {
    if (peek() != Kind::numbers) return {};
    return {number_, next_->size - taken_};
  }
  /// Consumes the first of those.
  void skip_numbers(std::size_t count) {
    number_ += count;
    taken_ += count;
    if (taken_ < next_->size) return;
    taken_ = 0;
    ++next_;
  }

  /// The tokens at hand, for matching a whole pattern: from the next one up to an `end`.
  const Token* peek_tokens() {
    peek();
    return next_;
  }
  const double* numbers_at_hand() const { return number_; }
  void skip_tokens(std::size_t count, std::size_t numbers) {
    next_ += count;
    number_ += numbers;
  }
  std::uint64_t line_of(const Token& token) const { return first_line_ + token.line; }

  /// Null before the first `peek`.
  const Chunk* chunk() const { return chunk_; }
  std::uint64_t size_on_disk() const { return chunks_.size_on_disk(); }
  bool is_compressed() const { return chunks_.is_compressed(); }

  /// Throws an `Error` that shows the next token.
  [[noreturn]] void fail(std::string_view expected);

 private:
  static constexpr Token no_token{Kind::end};

  void skip_to_token();
  /// From the next word or number to the end of the chunk.
  std::string_view rest() const;

  std::string name_;
  ChunkReader<Tokens> chunks_;
  const Chunk* chunk_ = nullptr;
  const Token *next_ = &no_token, *seen_ = &no_token;
  const double* number_ = nullptr;
  std::size_t taken_ = 0;  ///< Of the run of numbers at `next_`.
  std::uint64_t first_line_ = 1;
  bool continues_marked_ = false;
};

}  // namespace motu::pbrt
