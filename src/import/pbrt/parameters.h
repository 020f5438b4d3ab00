#pragma once
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "motu/error.h"
#include "motu/vector.h"

namespace motu::pbrt {

/// A `Location` that is cheap to copy. `SceneFiles` owns the name.
struct Place {
  const std::string* file = nullptr;
  std::uint64_t line = 0;

  operator Location() const { return {file ? *file : "", line}; }
};

/// Parameter types are bits, so that a look-up can accept several.
using Types = unsigned;
namespace type {
constexpr Types real = 1, integer = 2, boolean = 4, string = 8, texture = 16, pair = 32, triple = 64;
constexpr Types rgb = 128, xyz = 256, blackbody = 512, spectrum = 1024;
constexpr Types color = rgb | xyz | blackbody | spectrum;
}  // namespace type

/// Zero for a name that pbrt lacks.
Types type_named(std::string_view name);
/// The usual name of one of `types`.
std::string_view name_of_type(Types types);

enum class ColorSpace : std::uint8_t { srgb, dci_p3, rec2020, aces2065_1 };

/// One `"type name" [values]`. Accessors throw `Error` if the values are not what they expect.
struct Parameter {
  Types type = 0;
  std::string name;
  Place place;
  std::vector<float> reals;
  std::vector<std::int32_t> integers;  ///< And booleans.
  std::vector<std::string> strings;
  ColorSpace color_space = ColorSpace::srgb;
  bool is_extension = false;  ///< It stands in a `#motu` comment.
  bool is_lenient = false;    ///< As in v3, look-ups step over a wrong number of values, and set `wanted_size`.
  std::array<int, 2> textures{-1, -1};  ///< In v3, the float and spectrum textures that had this name at the time.
  mutable bool used = false;
  mutable Types wanted = 0;  ///< What a look-up of this name would have accepted.
  mutable std::size_t wanted_size = 0;

  std::size_t size() const { return reals.size() + integers.size() + strings.size(); }
  void expect_size(std::size_t count) const;
  /// Exactly `count` finite numbers: if it is lenient, the first of more.
  std::span<const float> numbers(std::size_t count) const;
  float number() const { return numbers(1)[0]; }
  const std::string& text() const;

  /// Makes it as new, but for the memory that it holds.
  void clear();
  /// Appends bytes that are equal for parameters that mean the same.
  void append_fingerprint(std::string& bytes) const;
};

/// A parameter's values in place, as `T`s; none if it is absent.
template <class T>
std::span<const T> array_of(const Parameter* parameter) {
  if (!parameter) return {};
  constexpr std::size_t width = sizeof(T) / 4;  // Numbers have four bytes.
  if (parameter->size() % width)
    throw Error(parameter->place, "\"{}\" has {} values; expected a multiple of {}", parameter->name, parameter->size(),
                width);
  const void* data = parameter->integers.data();
  if (parameter->type != type::integer) data = parameter->reals.data();
  return {static_cast<const T*>(data), parameter->size() / width};
}

/// Like `array_of`, for what is absent or comes once for each of `count` things.
template <class T>
std::span<const T> one_for_each(const Parameter* parameter, std::size_t count, std::string_view thing) {
  const std::span<const T> values = array_of<T>(parameter);
  if (!values.empty() && values.size() != count)
    throw Error(parameter->place, "\"{}\" has {} entries; expected {}, one for each {}", parameter->name, values.size(),
                count, thing);
  return values;
}

/// Like `array_of`, for groups of `width` numbers, each of one of a mesh's `vertices`.
std::span<const std::uint32_t> vertex_numbers(const Parameter* parameter, std::size_t width, std::size_t vertices);

/// The parameters of a directive. Look-ups mark what they find, so that the rest can be reported.
struct Parameters {
  Place place;
  std::vector<Parameter> list;

  /// The last parameter of this name and one of these types, or null.
  const Parameter* find(std::string_view name, Types types) const;
  /// Like `find`, for one that has `size` values. With another number, it is null if lenient, and else an `Error`.
  const Parameter* find(std::string_view name, Types types, std::size_t size) const;
  /// Whether any parameter has this name. Marks nothing.
  bool has(std::string_view name) const;
  /// Marks parameters that cannot change the picture.
  void ignore(std::initializer_list<std::string_view> names) const;
  /// Adds `parameter` unless there is one of its name.
  void add_default(const Parameter& parameter);

  float number(std::string_view name, float otherwise) const;
  float not_negative(std::string_view name, float otherwise) const;
  float positive(std::string_view name, float otherwise) const;
  int integer(std::string_view name, int otherwise, int least) const;
  bool boolean(std::string_view name, bool otherwise) const;
  std::string_view text(std::string_view name, std::string_view otherwise) const;
  Vec3d point(std::string_view name, const Vec3d& otherwise) const;
  /// Which of `options` the string is; 0 if it is absent.
  int choice(std::string_view name, std::initializer_list<std::string_view> options) const;

  /// Appends bytes that are equal for lists that mean the same.
  void append_fingerprint(std::string& bytes) const;
};

/// Appends the bytes of a value without padding.
template <class T>
void append_bytes_of(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string lower_case(std::string text);
bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names);

}  // namespace motu::pbrt
