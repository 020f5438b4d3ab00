#include "import/pbrt/parameters.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace motu::pbrt {
namespace {

constexpr std::pair<std::string_view, Types> type_names[] = {
    {"float", type::real},      {"integer", type::integer},   {"point3", type::triple},
    {"point2", type::pair},     {"string", type::string},     {"rgb", type::rgb},
    {"texture", type::texture}, {"bool", type::boolean},      {"point", type::triple},
    {"normal", type::triple},   {"normal3", type::triple},    {"vector", type::triple},
    {"vector3", type::triple},  {"vector2", type::pair},      {"color", type::rgb},
    {"xyz", type::xyz},         {"spectrum", type::spectrum}, {"blackbody", type::blackbody}};

/// Names are short and mostly differ at once, so this beats a call to `memcmp`.
bool is_same(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::ranges::mismatch(a, b).in1 == a.end();
}

template <class T>
void append_bytes(std::string& bytes, std::span<const T> values) {
  append_bytes_of(bytes, values.size());
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

Types type_named(std::string_view name) {
  for (const auto& [known, type] : type_names)
    if (is_same(name, known)) return type;
  return 0;
}

std::string_view name_of_type(Types types) {
  for (const auto& [name, type] : type_names)
    if (types & type) return name;
  return {};
}

void Parameter::expect_size(std::size_t count) const {
  if (size() != count) throw Error(place, "\"{}\" has {} values; expected {}", name, size(), count);
}

std::span<const float> Parameter::numbers(std::size_t count) const {
  if (is_lenient && reals.size() > count)
    wanted_size = count;
  else
    expect_size(count);
  for (const float value : reals)
    if (!std::isfinite(value)) throw Error(place, "\"{}\" holds {}; expected a finite number", name, value);
  return std::span(reals).first(count);
}

const std::string& Parameter::text() const {
  expect_size(1);
  return strings[0];
}

void Parameter::clear() {
  reals.clear();
  integers.clear();
  strings.clear();
  color_space = ColorSpace::srgb;
  textures = {-1, -1};
  is_extension = is_lenient = used = false;
  wanted_size = type = wanted = 0;
}

void Parameter::append_fingerprint(std::string& bytes) const {
  append_bytes_of(bytes, std::array{static_cast<int>(type), static_cast<int>(color_space), textures[0], textures[1],
                                    static_cast<int>(strings.size())});
  append_bytes<char>(bytes, name);
  append_bytes<float>(bytes, reals);
  append_bytes<std::int32_t>(bytes, integers);
  for (const std::string& each : strings) append_bytes<char>(bytes, each);
}

std::span<const std::uint32_t> vertex_numbers(const Parameter* parameter, std::size_t width, std::size_t vertices) {
  const std::span<const std::uint32_t> numbers = array_of<std::uint32_t>(parameter);
  if (numbers.empty()) return numbers;
  if (numbers.size() % width)
    throw Error(parameter->place, "\"{}\" has {} values; expected a multiple of {}", parameter->name, numbers.size(),
                width);
  if (const std::uint32_t most = std::ranges::max(numbers); most >= vertices)
    throw Error(parameter->place, "\"{}\" holds {}; expected 0 or more, and less than the {} positions",
                parameter->name, static_cast<std::int32_t>(most), vertices);
  return numbers;
}

const Parameter* Parameters::find(std::string_view name, Types types) const {
  const Parameter* found = nullptr;
  for (const Parameter& parameter : list) {
    if (!is_same(parameter.name, name)) continue;
    parameter.wanted |= types;
    if (parameter.type & types) {
      parameter.used = true;
      found = &parameter;
    }
  }
  return found;
}

const Parameter* Parameters::find(std::string_view name, Types types, std::size_t size) const {
  const Parameter* parameter = find(name, types);
  if (!parameter || parameter->size() == size) return parameter;
  if (!parameter->is_lenient) parameter->expect_size(size);
  parameter->wanted_size = size;
  return nullptr;
}

bool Parameters::has(std::string_view name) const {
  return std::ranges::find(list, name, &Parameter::name) != list.end();
}

void Parameters::ignore(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) find(name, ~Types{0});
}

void Parameters::add_default(const Parameter& parameter) {
  if (!has(parameter.name)) list.push_back(parameter);
}

float Parameters::number(std::string_view name, float otherwise) const {
  const Parameter* parameter = find(name, type::real, 1);
  return parameter ? parameter->number() : otherwise;
}

float Parameters::not_negative(std::string_view name, float otherwise) const {
  const Parameter* parameter = find(name, type::real, 1);
  if (parameter && parameter->number() < 0)
    throw Error(parameter->place, "\"{}\" is {}; expected 0 or more", name, parameter->number());
  return parameter ? parameter->number() : otherwise;
}

float Parameters::positive(std::string_view name, float otherwise) const {
  const Parameter* parameter = find(name, type::real, 1);
  if (parameter && parameter->number() <= 0)
    throw Error(parameter->place, "\"{}\" is {}; expected more than 0", name, parameter->number());
  return parameter ? parameter->number() : otherwise;
}

int Parameters::integer(std::string_view name, int otherwise, int least) const {
  const Parameter* parameter = find(name, type::integer, 1);
  if (!parameter) return otherwise;
  const int value = parameter->integers[0];
  if (value < least) throw Error(parameter->place, "\"{}\" is {}; expected {} or more", name, value, least);
  return value;
}

bool Parameters::boolean(std::string_view name, bool otherwise) const {
  const Parameter* parameter = find(name, type::boolean, 1);
  if (!parameter) return otherwise;
  return parameter->integers[0] != 0;
}

std::string_view Parameters::text(std::string_view name, std::string_view otherwise) const {
  const Parameter* parameter = find(name, type::string, 1);
  return parameter ? parameter->text() : otherwise;
}

Vec3d Parameters::point(std::string_view name, const Vec3d& otherwise) const {
  const Parameter* parameter = find(name, type::triple, 3);
  if (!parameter) return otherwise;
  const std::span<const float> p = parameter->numbers(3);
  return {p[0], p[1], p[2]};
}

int Parameters::choice(std::string_view name, std::initializer_list<std::string_view> options) const {
  const Parameter* parameter = find(name, type::string, 1);
  if (!parameter) return 0;
  const auto* option = std::ranges::find(options, parameter->text());
  if (option != options.end()) return static_cast<int>(option - options.begin());
  std::string known;
  for (const std::string_view each : options) known.append(known.empty() ? "" : ", ").append(each);
  throw Error(parameter->place, "\"{}\" is {:?}; expected one of {}", name, parameter->text(), known);
}

void Parameters::append_fingerprint(std::string& bytes) const {
  for (const Parameter& parameter : list) parameter.append_fingerprint(bytes);
}

}  // namespace motu::pbrt
