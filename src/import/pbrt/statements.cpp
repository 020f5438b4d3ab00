#include "import/pbrt/statements.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "import/pbrt/context.h"
#include "import/pbrt/extensions.h"
#include "import/pbrt/scene_files.h"
#include "import/words.h"

namespace motu::pbrt {
namespace {

constexpr std::size_t max_parameters = 1000;
constexpr std::size_t max_numbers = std::size_t{1} << 30, max_strings = 1 << 16;
constexpr std::size_t max_recycled_numbers = 1 << 22, max_spares = 32;

void read_word_or_string(TokenStream& in, std::string& text) {
  if (in.peek() == Token::Kind::string) return in.quoted(text);
  text = in.word();
  if (text.empty()) in.fail("a value");
}

/// Returns how many of `run` fit the type.
template <class T>
std::size_t append_numbers(std::span<const double> run, std::vector<T>& values) {
  if constexpr (std::is_integral_v<T>) run = run.first(std::ranges::find_if_not(run, is_int32) - run.begin());
  values.insert(values.end(), run.begin(), run.end());
  return run.size();
}

/// Reads values of any type, and keeps none.
void skip_values(TokenStream& in, bool bracketed) {
  std::string text;
  for (bool is_first = true; bracketed ? !in.accept(Token::Kind::close_bracket) : is_first; is_first = false) {
    if (in.peek() == Token::Kind::keyword) in.fail(bracketed ? "a value or ]" : "a value");
    if (const std::size_t count = bracketed ? in.peek_numbers().size() : 0)
      in.skip_numbers(count);
    else
      read_word_or_string(in, text);
  }
}

/// How many numbers make one value.
std::size_t width_of(Types types) {
  return types & (type::triple | type::rgb | type::xyz) ? 3 : types & (type::pair | type::spectrum) ? 2 : 1;
}

template <class T>
T& add_spare(std::vector<T>& list, std::vector<T>& spares) {
  if (spares.empty()) return list.emplace_back();
  list.push_back(std::move(spares.back()));
  spares.pop_back();
  return list.back();
}

/// Removes the first word from `text`.
std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto start = std::ranges::find_if_not(text, is_blank);
  const auto stop = std::find_if(start, text.end(), is_blank);
  text = {stop, text.end()};
  return {start, stop};
}

}  // namespace

StatementReader::StatementReader(SceneFiles& files, Context* context)
    : files_(files), context_(context), budget_(files.scene()) {}

bool StatementReader::is_lenient() const { return !context_ || context_->v3(); }

/// What pbrt-v3 steps over. Unlike other mistakes, no missing file can excuse it in v4.
template <class... Args>
void StatementReader::slip(const Place& place, fmt::format_string<Args...> format, Args&&... args) {
  if (!is_lenient()) throw Error(place, format, std::forward<Args>(args)...);
  if (context_) context_->report(Finding::fallback, place, format, std::forward<Args>(args)...);
}

/// v3 reads as much of a word as is a number, and cuts off an integer's fraction. Of such words, only those that can
/// mean one thing are taken: not "1,5" or "1.2.3".
template <class T>
bool StatementReader::accept_number(TokenStream& in, T& value) {
  if (in.accept_number(value)) return true;
  if (!is_lenient() || in.is_marked()) return false;
  const Place place{statement_.place.file, in.line()};
  double number = 0;
  if (in.accept_number_with_suffix(",;f", number))
    slip(place, "a number ends in a comma, a semicolon or an f, which is ignored");
  else if (!in.accept_number(number))
    return false;
  if (std::is_integral_v<T> && !is_int32(std::trunc(number)))
    throw Error(place, "found {}; expected a 32-bit integer", number);
  if (std::is_integral_v<T> && number != std::trunc(number)) slip(place, "an integer has a fraction, which is ignored");
  value = static_cast<T>(number);
  return true;
}

template <class T>
void StatementReader::read_numbers(TokenStream& in, bool bracketed, const Parameter& parameter,
                                   std::vector<T>& values) {
  while (bracketed ? in.peek() != Token::Kind::close_bracket : values.empty()) {
    if (const std::size_t count = bracketed ? append_numbers(in.peek_numbers(), values) : 0)
      in.skip_numbers(count);
    else if (!accept_number(in, values.emplace_back()))
      in.fail(std::string(std::is_integral_v<T> ? "a 32-bit integer" : "a number") + (bracketed ? " or ]" : "") +
              " for \"" + parameter.name + '"');
    if (values.size() > max_numbers)
      throw Error(parameter.place, "\"{}\" has too many values; expected at most {}", parameter.name, max_numbers);
  }
  if (bracketed) in.accept(Token::Kind::close_bracket);
}

Statement* StatementReader::next() {
  clear_parameters();
  statement_.later_numbers.clear();
  while (const SceneFiles::Open* file = files_.innermost()) {
    TokenStream& in = *file->tokens;
    const bool ended = in.peek() == Token::Kind::end;
    statement_.place = statement_.parameters.place = {file->name, in.line()};
    statement_.offset = in.offset();
    if (ended) {
      const bool imported = file->imported;
      close_file();
      if (!imported) continue;
      statement_.directive = Directive::import_end;
      statement_.keyword = "the end of an imported file";
      statement_.block = Block::any;
      keep_parameters(0);
      return &statement_;
    }
    read_statement(in);
    if (statement_.directive != Directive::include && statement_.directive != Directive::import) return &statement_;
    if (include() && statement_.directive == Directive::import) return &statement_;
  }
  return nullptr;
}

bool StatementReader::accept(PlainInstance& instance) {
  using enum Token::Kind;
  const SceneFiles::Open* file = files_.innermost();
  if (!file) return false;
  TokenStream& in = *file->tokens;
  const Token* t = in.peek_tokens();
  if (!(t[0].is(Directive::attribute_begin) &&
        (t[1].is(Directive::concat_transform) || t[1].is(Directive::transform)) && t[2].kind == open_bracket &&
        t[3].kind == numbers && t[3].size == 16 && t[4].kind == close_bracket && t[5].is(Directive::object_instance) &&
        t[6].kind == string && t[6].spelling == Token::Spelling::plain && t[7].is(Directive::attribute_end) &&
        t[8].kind == keyword) ||
      std::any_of(t, t + 8, std::mem_fn(&Token::is_marked)))
    return false;
  const double* m = in.numbers_at_hand();
  if (m[3] != 0 || m[7] != 0 || m[11] != 0 || m[15] != 1) return false;
  instance = {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}},
              t[1].is(Directive::transform),
              t[6].inside(in.chunk()->text),
              {file->name, in.line_of(t[5])},
              {file->name, in.line_of(t[7])}};
  in.skip_tokens(8, 16);
  return true;
}

void StatementReader::read_statement(TokenStream& in) {
  if (in.is_marked()) in.fail("only parameters in a #motu comment, and a directive before it");
  const Syntax* syntax = in.accept_keyword();
  if (!syntax) {
    const char first = in.chunk()->text[in.peek_tokens()->offset];
    if (in.peek() != Token::Kind::word || first < 'A' || first > 'z') in.fail("a directive, such as Shape");
    const std::string_view word = in.word().substr(0, 40);
    if (is_one_of(word, {"Renderer", "SurfaceIntegrator", "VolumeIntegrator", "Volume"}))
      throw Error(statement_.place, "found {:?}, which only pbrt-v1 and v2 have; expected a scene for v3 or v4", word);
    throw Error(statement_.place, "found {:?}; expected a directive, such as Shape", word);
  }
  statement_.directive = syntax->directive;
  statement_.keyword = syntax->keyword;
  statement_.block = syntax->block;
  statement_.number_count = syntax->numbers;

  for (int i = 0; i < syntax->names; ++i) in.quoted(statement_.names[i]);
  if (syntax->numbers) {
    const bool bracketed = in.accept(Token::Kind::open_bracket);
    for (int i = 0; i < syntax->numbers; ++i)
      if (!accept_number(in, statement_.numbers[i]))
        in.fail(std::to_string(syntax->numbers) + " numbers after " + std::string(syntax->keyword));
    if (bracketed && !in.accept(Token::Kind::close_bracket))
      in.fail("] after " + std::to_string(syntax->numbers) + " numbers");
  } else if (syntax->directive == Directive::active_transform) {
    read_word_or_string(in, statement_.names[0]);
  } else if (syntax->directive == Directive::medium_interface) {
    statement_.names[1] = statement_.names[0];
    if (in.peek() == Token::Kind::string && !in.is_marked()) in.quoted(statement_.names[1]);
  } else if (syntax->directive == Directive::option) {
    const bool bracketed = in.accept(Token::Kind::open_bracket);
    read_word_or_string(in, statement_.names[1]);
    if (bracketed && !in.accept(Token::Kind::close_bracket)) in.fail("] after the option's value");
  }
  read_parameters(!syntax->has_parameters);
}

void StatementReader::close_file() {
  const SceneFiles::Open& file = *files_.innermost();
  budget_.finish(*file.name, file.tokens->offset());
  files_.close_innermost();
}

TokenStream* StatementReader::at_parameter(bool only_extensions) {
  const SceneFiles::Open& file = *files_.innermost();
  TokenStream& in = *file.tokens;
  const Token::Kind next = in.peek();
  if (next == Token::Kind::string) return in.is_marked() || !only_extensions ? &in : nullptr;
  // To pbrt, an included file's last statement goes on after the `Include`.
  if (next != Token::Kind::end || only_extensions || file.imported) return nullptr;
  const SceneFiles::Open* outer = files_.next_outer();
  if (!outer || outer->tokens->peek() != Token::Kind::string) return nullptr;
  close_file();
  return outer->tokens.get();
}

void StatementReader::read_parameters(bool only_extensions) {
  std::vector<Parameter>& list = statement_.parameters.list;
  std::size_t count = 0;  // The last statement's parameters are filled again where they lie.
  while (TokenStream* in = at_parameter(only_extensions)) {
    if (count == max_parameters)
      throw Error(in->location(), "there are too many parameters; expected at most {}", max_parameters);
    Parameter& parameter = count < list.size() ? list[count] : add_spare(list, spare_parameters_);
    if (read_parameter(*in, parameter))
      ++count;
    else
      parameter.clear();
  }
  keep_parameters(count);
}

bool StatementReader::read_parameter(TokenStream& in, Parameter& parameter) {
  const Place place = parameter.place = {files_.innermost()->name, in.line()};
  const std::string_view declaration = in.quoted_view(decoded_);
  std::string_view rest = declaration;
  parameter.type = type_named(take_word(rest));
  const std::string_view name = take_word(rest);  // Both pbrts drop any further words.
  if (parameter.name != name) parameter.name = name;
  parameter.is_extension = in.is_marked();
  if (!parameter.type || name.empty() || (parameter.is_extension && !take_word(rest).empty())) {
    constexpr std::string_view format = "found {:?}; expected a parameter's type and name, such as \"float radius\"";
    if (parameter.is_extension) throw Error(place, format, declaration);
    slip(place, format, declaration);
    skip_values(in, in.accept(Token::Kind::open_bracket));
    return false;
  }
  if (parameter.is_extension) {
    read_extension(in, parameter);
    return true;
  }

  const bool bracketed = in.accept(Token::Kind::open_bracket);
  parameter.is_lenient = is_lenient();
  const bool takes_text = parameter.type & (type::string | type::texture | type::boolean);
  if (parameter.is_lenient && parameter.type != type::spectrum &&
      in.peek() == (takes_text ? Token::Kind::numbers : Token::Kind::string)) {
    slip(place, "\"{}\" has {}, and is ignored; expected {}", parameter.name, takes_text ? "a number" : "a string",
         takes_text ? "a string" : "a number");
    skip_values(in, bracketed);
    return false;
  }
  read_values(in, bracketed, parameter);
  if (!parameter.is_lenient) return true;
  if (const std::size_t width = width_of(parameter.type), excess = parameter.reals.size() % width; excess) {
    slip(place, "\"{}\" has {} values; expected a multiple of {}", parameter.name, parameter.size(), width);
    parameter.reals.resize(parameter.size() - excess);
  }
  return parameter.size() > 0 || !(takes_text || parameter.type & type::color);  // A mesh's arrays may be empty.
}

void StatementReader::read_extension(TokenStream& in, Parameter& parameter) {
  check_extension(statement_, parameter);
  in.continue_marked(true);
  const bool bracketed = in.accept(Token::Kind::open_bracket);
  if (parameter.name == "keys")  // In double, like the directive's own numbers.
    read_numbers(in, bracketed, parameter, statement_.later_numbers);
  else
    read_values(in, bracketed, parameter);
  in.continue_marked(false);
  if (!in.is_marked())
    throw Error(in.location(), "\"{}\" goes on outside its comment; expected #motu at the start of each of its lines",
                parameter.name);
}

void StatementReader::read_texts(TokenStream& in, bool bracketed, Parameter& parameter) {
  while (bracketed ? !in.accept(Token::Kind::close_bracket) : parameter.size() == 0) {
    if (parameter.size() == max_strings)
      throw Error(parameter.place, "\"{}\" has too many values; expected at most {}", parameter.name, max_strings);
    if (parameter.type != type::boolean) {
      in.quoted(add_spare(parameter.strings, spare_strings_));
      continue;
    }
    const bool is_quoted = in.peek() == Token::Kind::string;
    std::string text;
    read_word_or_string(in, text);
    if (text != "true" && text != "false") {
      if (!parameter.is_lenient || !is_quoted)
        throw Error(in.location(), "\"{}\" is {:?}; expected true or false", parameter.name, text);
      slip(parameter.place, "\"{}\" is {:?}, and is taken as false; expected true or false", parameter.name, text);
    }
    parameter.integers.push_back(text == "true");
  }
}

void StatementReader::read_values(TokenStream& in, bool bracketed, Parameter& parameter) {
  if (parameter.type & (type::string | type::texture | type::boolean) ||
      (parameter.type == type::spectrum && in.peek() == Token::Kind::string))
    read_texts(in, bracketed, parameter);
  else if (parameter.type == type::integer)
    read_numbers(in, bracketed, parameter, parameter.integers);
  else
    read_numbers(in, bracketed, parameter, parameter.reals);
}

void StatementReader::clear_parameters() {
  for (Parameter& old : statement_.parameters.list) {
    for (std::string& text : old.strings)
      if (spare_strings_.size() < max_spares) spare_strings_.push_back(std::move(text));
    if (old.reals.capacity() + old.integers.capacity() > max_recycled_numbers)
      old = {};
    else
      old.clear();
  }
}

void StatementReader::keep_parameters(std::size_t count) {
  for (std::vector<Parameter>& list = statement_.parameters.list; list.size() > count; list.pop_back())
    if (spare_parameters_.size() < max_spares) spare_parameters_.push_back(std::move(list.back()));
}

bool StatementReader::include() {
  const FoundFile file = files_.find(statement_.names[0], InputLog::Use::contents);
  const std::filesystem::path& path = file.path;
  const Place place = statement_.place;
  if (files_.is_open(path))
    throw Error(place, "{} includes itself; expected no cycle of Include or Import", path.string());
  if (files_.depth() > IncludeBudget::max_depth)
    throw Error(place, "files are included too deeply; expected at most {} levels", IncludeBudget::max_depth);
  budget_.include(place, path);
  if (context_) context_->report_scene_file_search(place, file);
  if (file.exists()) at(place, [&] { files_.open(path, statement_.directive == Directive::import); });
  return file.exists();
}

}  // namespace motu::pbrt
