// Values as bytes that only this build reads back.
#pragma once
#include <cstring>
#include <filesystem>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace motu {

/// For writing one `members_of(Is<Thing> auto&)` for const and plain things. It returns a tuple of references, and is
/// needed by every struct that is not trivially copyable.
template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
concept TupleLike =
    requires { std::tuple_size<T>::value; } && (is_a<T, std::tuple> || !std::is_trivially_copyable_v<T>);

/// An empty optional has bytes that were never set, which would make equal keys differ.
template <class T>
concept Flat = std::is_trivially_copyable_v<T> && !is_a<T, std::optional> && !is_a<T, std::variant>;

/// It is copied in one piece.
template <class T>
concept FlatVector = is_a<T, std::vector> && std::ranges::contiguous_range<T> && Flat<typename T::value_type> &&
                     !is_a<typename T::value_type, std::pair> && !requires(T items) { members_of(items[0]); };

class ArchiveWriter {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (TupleLike<T> || is_a<T, std::pair>) {
      std::apply(*this, value);
    } else if constexpr (requires { members_of(value); }) {
      put(members_of(value));
    } else if constexpr (Flat<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::same_as<T, std::filesystem::path>) {
      put(value.native());
    } else if constexpr (std::same_as<T, std::string> || FlatVector<T>) {
      put(value.size());
      bytes_.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else if constexpr (is_a<T, std::optional>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (is_a<T, std::variant>) {
      put(value.index());
      std::visit(*this, value);
    } else {
      put(value.size());
      for (const auto& item : value) put(item);
    }
  }

  std::string bytes_;
};

/// Reads what an `ArchiveWriter` was given, in the same order, into values that are new.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&&... values) { (get(values), ...); }
  template <class T>
  T next() {
    T value{};  // NOLINT(bugprone-invalid-enum-default-initialization): it is overwritten.
    get(value);
    return value;
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("an archive is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class... Kinds>
  void get_variant(std::variant<Kinds...>& value) {
    auto index = next<std::size_t>();
    ((index-- == 0 ? get(value.template emplace<Kinds>()) : void()), ...);
  }

  template <class T>
  void get(T& value) {
    if constexpr (TupleLike<T> || is_a<T, std::pair>) {
      std::apply(*this, value);
    } else if constexpr (requires { members_of(value); }) {
      (*this)(members_of(value));
    } else if constexpr (Flat<T>) {
      std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
    } else if constexpr (std::same_as<T, std::filesystem::path> || std::same_as<T, std::string>) {
      value = take(next<std::size_t>());
    } else if constexpr (is_a<T, std::variant>) {
      get_variant(value);
    } else if constexpr (FlatVector<T>) {
      const std::string_view items = take(next<std::size_t>() * sizeof value[0]);
      value.resize(items.size() / sizeof value[0]);
      items.copy(reinterpret_cast<char*>(value.data()), items.size());
    } else if constexpr (is_a<T, std::optional>) {
      value = next<bool>() ? T(next<typename T::value_type>()) : T();
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto left = next<std::size_t>(); left > 0; --left) get(value[next<typename T::key_type>()]);
    } else {
      for (auto left = next<std::size_t>(); left > 0; --left) value.insert(value.end(), next<typename T::value_type>());
    }
  }

  std::string_view rest_;
};

}  // namespace motu
