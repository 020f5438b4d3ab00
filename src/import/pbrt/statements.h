// The syntax of pbrt files, which the two dialects share.
#pragma once
#include <array>
#include <string>
#include <vector>

#include "import/pbrt/grammar.h"
#include "import/pbrt/include_budget.h"
#include "import/pbrt/parameters.h"
#include "motu/transform.h"

namespace motu::pbrt {

class Context;
class SceneFiles;
class TokenStream;

struct Statement {
  Directive directive{};
  std::string_view keyword;
  Block block = Block::any;
  Place place;
  std::uint64_t offset = 0;          ///< Of the keyword, in its file after unpacking.
  std::array<std::string, 3> names;  ///< The strings or words that follow the keyword.
  std::array<double, 16> numbers{};
  int number_count = 0;
  std::vector<double> later_numbers;  ///< Of a transform with keys: `numbers` again, for each key after the first.
  Parameters parameters;
};

/// `AttributeBegin ConcatTransform [...] ObjectInstance "name" AttributeEnd`, of which a large scene mostly consists.
struct PlainInstance {
  Transform transform;
  bool replaces = false;  ///< It has `Transform` in place of `ConcatTransform`.
  std::string_view name;
  Place place, end;  ///< Of `ObjectInstance` and `AttributeEnd`.
};

/// Reads a scene and the files that it includes as one run of statements. It allocates only when an array or string
/// outgrows those that it has read before.
class StatementReader {
 public:
  /// `context` hears of missing files, and of the slips that v3 steps over. Without one, those are passed in silence.
  explicit StatementReader(SceneFiles& files, Context* context = nullptr);

  /// The next statement, which the caller may change until the next call; null after the last.
  Statement* next();
  /// Reads the next four statements at once, if they are such an instance and another statement follows. It may
  /// decline even then. The name lasts until the next call.
  bool accept(PlainInstance& instance);

 private:
  void read_statement(TokenStream& in);
  void read_parameters(bool only_extensions);
  /// The file in which the statement goes on with a parameter, if it does.
  TokenStream* at_parameter(bool only_extensions);
  /// False if it is to be left out.
  bool read_parameter(TokenStream& in, Parameter& parameter);
  void read_extension(TokenStream& in, Parameter& parameter);
  void read_values(TokenStream& in, bool bracketed, Parameter& parameter);
  template <class T>
  void read_numbers(TokenStream& in, bool bracketed, const Parameter& parameter, std::vector<T>& values);
  template <class T>
  bool accept_number(TokenStream& in, T& value);
  void read_texts(TokenStream& in, bool bracketed, Parameter& parameter);
  void clear_parameters();
  void keep_parameters(std::size_t count);
  /// False if the file is missing.
  bool include();
  /// The innermost, at its end.
  void close_file();
  bool is_lenient() const;
  template <class... Args>
  void slip(const Place& place, fmt::format_string<Args...> format, Args&&... args);

  SceneFiles& files_;
  Context* context_;
  IncludeBudget budget_;
  Statement statement_;
  std::string decoded_;
  std::vector<Parameter> spare_parameters_;
  std::vector<std::string> spare_strings_;
};

}  // namespace motu::pbrt
