#include "import/moana/document.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "import/text_splitter.h"

namespace motu::moana {
namespace {

using nlohmann::json;

constexpr std::size_t shown_bytes = 60;
/// A document takes up to 60 times its text in memory. The large lists are streamed, and are not documents.
constexpr std::size_t max_document_bytes = 64 << 20;
constexpr int max_document_depth = 64;

/// How deeply the brackets outside strings nest. The parser's own callback would take quadratic time on long lists.
int depth_of(std::string_view text) {
  int depth = 0, deepest = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    in_string ^= c == '"';
    i += in_string && c == '\\';
    if (!in_string) depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

/// Never looks far into a value, which may be large.
std::string outline(const json& node, bool is_item = false) {
  if (node.is_object()) return "{...}";
  if (!node.is_array()) return node.dump(-1, ' ', /*ensure_ascii=*/true);
  if (is_item) return "[...]";
  std::string text = "[";
  for (auto item = node.begin(); item != node.end() && text.size() < shown_bytes; ++item)
    text += (item == node.begin() ? "" : ",") + outline(*item, true);
  return text + "]";
}

}  // namespace

struct Value::File {
  Location where;
  json root;
};

std::optional<std::string> unquote(std::string_view quoted) {
  if (quoted.find('\\') == std::string_view::npos) return std::string(quoted.substr(1, quoted.size() - 2));
  const json parsed = json::parse(quoted, nullptr, /*allow_exceptions=*/false);
  if (!parsed.is_string()) return {};
  return parsed.get<std::string>();
}

Value Value::read(const std::filesystem::path& file) {
  const auto parsed = std::make_shared<File>();
  parsed->where.file = file.string();
  const auto never_cut = [&](std::string_view text) -> std::size_t {
    if (text.size() < max_document_bytes) return 0;
    throw Error(parsed->where, "the file is too long; expected under {} MiB of JSON", max_document_bytes >> 20);
  };
  TextChunk whole;
  TextSplitter(file, never_cut, 1 << 20).read(whole);
  if (depth_of(whole.text) > max_document_depth)
    throw Error(parsed->where, "lists and objects nest too deeply; expected at most {} levels", max_document_depth);
  try {
    parsed->root = json::parse(whole.text);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw Error(parsed->where, "not JSON: {:.200}", message.substr(message.find(' ') + 1));
  }
  Value value;
  value.file_ = parsed;
  value.node_ = &parsed->root;
  if (!value.node_->is_object()) value.refuse("an object");
  return value;
}

Value::operator bool() const { return node_ && !node_->is_null(); }
bool Value::is_null() const { return node_ && node_->is_null(); }
bool Value::is_array() const { return node_ && node_->is_array(); }
bool Value::is_boolean() const { return node_ && node_->is_boolean(); }
const Location& Value::where() const { return file_->where; }

Value Value::member(const std::string& key, const json* node) const {
  Value value;
  value.file_ = file_;
  value.node_ = node;
  value.key_ = key;
  value.path_ = path_.empty() ? key : path_ + "." + key;
  return value;
}

Value Value::operator[](const std::string& key) const {
  if (!*this) return member(key, nullptr);
  if (!node_->is_object()) refuse("an object");
  const auto found = node_->find(key);
  return member(key, found == node_->end() ? nullptr : &*found);
}

std::vector<Value> Value::members() const {
  std::vector<Value> members;
  if (!*this || (is_array() && node_->empty())) return members;
  if (!node_->is_object()) refuse("an object");
  for (auto item = node_->begin(); item != node_->end(); ++item) members.push_back(member(item.key(), &*item));
  return members;
}

std::string Value::text(const std::optional<std::string>& otherwise) const {
  if (!*this && otherwise) return *otherwise;
  if (!*this || !node_->is_string()) refuse("a string");
  return node_->get<std::string>();
}

std::vector<std::string> Value::texts() const {
  if (!*this) return {};
  if (!is_array() || !std::ranges::all_of(*node_, &json::is_string)) refuse("a list of strings");
  return node_->get<std::vector<std::string>>();
}

bool Value::boolean(bool otherwise) const {
  if (is_boolean()) return node_->get<bool>();
  return number({[](double x) { return x == 0 || x == 1; }, "true or false"}, otherwise) == 1;
}

double Value::number(const Range& range, std::optional<double> otherwise) const {
  if (!*this && otherwise) return *otherwise;
  if (!*this || !node_->is_number() || !range.holds(node_->get<double>())) refuse(range.expected);
  return node_->get<double>();
}

std::vector<double> Value::numbers(std::size_t least, std::size_t most, const char* expected) const {
  if (!is_array() || node_->size() < least || node_->size() > most || !std::ranges::all_of(*node_, &json::is_number))
    refuse(expected);
  return node_->get<std::vector<double>>();
}

Vec3d Value::vector() const {
  const std::vector<double> v = numbers(3, 3, "three numbers");
  return {v[0], v[1], v[2]};
}

Rgb Value::color(const Rgb& otherwise) const {
  if (!*this) return otherwise;
  const std::vector<double> v = numbers(3, SIZE_MAX, "three or more numbers");
  const auto linear = [](double x) { return static_cast<float>(std::pow(std::max(x, 0.0), 2.2)); };
  return {linear(v[0]), linear(v[1]), linear(v[2])};
}

Transform Value::matrix() const {
  std::array<double, 16> entries{};
  std::ranges::copy(numbers(16, 16, "16 numbers"), entries.begin());
  const std::optional<Transform> transform = affine(entries);
  if (!transform) refuse(expected_affine);
  return *transform;
}

std::optional<std::uint32_t> Value::bits() const {
  if (!*this) return {};
  return static_cast<std::uint32_t>(
      number({[](double x) { return x >= 0 && x <= UINT32_MAX && x == std::floor(x); }, "a whole number of 32 bits"}));
}

void Value::refuse(std::string_view expected) const {
  throw Error(where(), "{} is {:.{}}; expected {}", path_.empty() ? "the file" : fmt::format("{:?}", path_),
              node_ ? outline(*node_) : "missing", shown_bytes, expected);
}

}  // namespace motu::moana
