#include "usd/lights/ies.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numbers>
#include <optional>

#include "motu/error.h"

namespace motu::usd {
namespace {

constexpr double radians_a_degree = std::numbers::pi / 180;

/// The numbers after a file's keywords.
class IesNumbers {
 public:
  explicit IesNumbers(std::string_view text) : rest_(text) {}

  double next(const char* what) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,+"), rest_.size()));
    if (rest_.empty()) throw Error("the file ends before its {}", what);
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc() || !(std::abs(number) < 1e15))
      throw Error("its {} has \"{}\"; expected a number", what,
                  rest_.substr(0, std::min<std::size_t>(rest_.find_first_of(" \t\r\n"), 20)));
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  std::size_t count(const char* what, double most) {
    const double number = next(what);
    if (number < 1 || number > most || number != std::floor(number))
      throw Error("its {} is {}; expected a whole number from 1 to {}", what, number, most);
    return static_cast<std::size_t>(number);
  }

  std::vector<double> list(const char* what, std::size_t size) {
    std::vector<double> numbers;
    while (numbers.size() < size) numbers.push_back(next(what));
    return numbers;
  }

  std::vector<double> angles(const char* what, std::size_t size) {
    std::vector<double> numbers = list(what, size);
    if (!std::ranges::is_sorted(numbers) || numbers.front() < -360 || numbers.back() > 360)
      throw Error("its {} is out of order or beyond 360 degrees; expected ascending angles", what);
    return numbers;
  }

 private:
  std::string_view rest_;
};

struct Between {
  std::size_t below, above;
  double share;
};

std::optional<Between> find_angle(const std::vector<double>& angles, double angle) {
  constexpr double slack = 1e-6;
  if (angle < angles.front() - slack || angle > angles.back() + slack) return {};
  const std::size_t above = std::ranges::upper_bound(angles, angle) - angles.begin();
  if (above == 0) return Between{0, 0, 0};
  if (above == angles.size()) return Between{above - 1, above - 1, 0};
  return Between{above - 1, above, (angle - angles[above - 1]) / (angles[above] - angles[above - 1])};
}

}  // namespace

IesProfile::IesProfile(std::string_view text) {
  const std::size_t tilt = text.starts_with("TILT") ? 0 : text.find("\nTILT"), data = text.find('\n', tilt + 1);
  if (tilt == std::string_view::npos || data == std::string_view::npos)
    throw Error("there is no line that starts with TILT; expected an IES LM-63 file");
  IesNumbers numbers(text.substr(data));
  if (text.substr(tilt, data - tilt).find("INCLUDE") != std::string_view::npos) {
    // How the output depends on the luminaire's tilt. UsdLux has no use for it.
    numbers.next("tilt table");
    numbers.list("tilt table", 2 * numbers.count("number of tilt angles", 1e4));
  }
  numbers.list("lamp data", 2);
  double factor = numbers.next("candela multiplier");
  const std::size_t rows = numbers.count("number of vertical angles", 1e4);
  const std::size_t columns = numbers.count("number of horizontal angles", 1e4);
  type_ = static_cast<Type>(numbers.count("photometric type", 3));
  numbers.list("luminaire's size", 4);
  factor *= numbers.next("ballast factor");
  // A factor only until the 1995 revision.
  const double lamp_factor = numbers.next("ballast-lamp factor");
  if (!text.substr(0, 20).starts_with("IES:LM-63-2019") && lamp_factor > 0) factor *= lamp_factor;
  numbers.next("input watts");
  vertical_ = numbers.angles("list of vertical angles", rows);
  horizontal_ = numbers.angles("list of horizontal angles", columns);
  candelas_ = numbers.list("list of intensities", rows * columns);
  for (double& value : candelas_) value = std::clamp(value * factor, 0., 1e18);

  // Many files stop one step short of a whole turn.
  if (type_ == Type::c && horizontal_.front() == 0 && horizontal_.back() > 180 && horizontal_.back() < 360) {
    horizontal_.push_back(360);
    candelas_.resize(candelas_.size() + rows);
    std::copy_n(candelas_.begin(), rows, candelas_.end() - static_cast<std::ptrdiff_t>(rows));
  }
}

double IesProfile::interpolate(double vertical, double horizontal) const {
  const auto row = find_angle(vertical_, vertical), column = find_angle(horizontal_, horizontal);
  if (!row || !column) return 0;
  const auto down = [&](std::size_t run) {
    const double* values = &candelas_[run * vertical_.size()];
    return std::lerp(values[row->below], values[row->above], row->share);
  };
  return std::lerp(down(column->below), down(column->above), column->share);
}

double IesProfile::intensity(double polar, double turn) const {
  const double first = horizontal_.front(), last = horizontal_.back();
  if (is_round()) return interpolate(polar, first);
  if (type_ == Type::c) {
    // The angles that a file gives say which mirror symmetries it has.
    if (first == 90 && last == 270) turn = turn < 90 ? 180 - turn : turn > 270 ? 540 - turn : turn;
    if (last <= 180 && turn > 180) turn = first < 0 ? turn - 360 : 360 - turn;
    if (last <= 90 && turn > 90) turn = 180 - turn;
    return interpolate(polar, turn);
  }
  // Both angles are 0 on the beam. Type A has its pole above that, and type B to its side.
  const double sine = std::sin(polar * radians_a_degree), ahead = std::cos(polar * radians_a_degree);
  const double side = sine * std::cos(turn * radians_a_degree), up = sine * std::sin(turn * radians_a_degree);
  const double vertical = (type_ == Type::a ? std::asin(up) : std::atan2(up, ahead)) / radians_a_degree;
  const double horizontal = (type_ == Type::a ? std::atan2(side, ahead) : std::asin(side)) / radians_a_degree;
  return interpolate(vertical_.front() == 0 ? std::abs(vertical) : vertical,
                     first == 0 ? std::abs(horizontal) : horizontal);
}

double IesProfile::mean_intensity() const {
  constexpr int rings = 720;
  const int turns = is_round() ? 1 : 180;
  double sum = 0;
  for (int ring = 0; ring < rings; ++ring) {
    const double polar = (ring + 0.5) * 180 / rings;
    for (int turn = 0; turn < turns; ++turn)
      sum += intensity(polar, (turn + 0.5) * 360 / turns) * std::sin(polar * radians_a_degree);
  }
  const bool is_hemisphere = type_ == Type::c && vertical_.back() - vertical_.front() < 95;
  return sum * std::numbers::pi / (rings * turns * (is_hemisphere ? 1 : 2));
}

ImageTexture IesProfile::texture(double angle_scale) const {
  // Texels lie on whole and quarter degrees, as a file's angles do, with the first and the last at the two ends.
  const int width = is_round() ? 1 : 361, height = 721;
  std::vector<float> values;
  values.reserve(std::size_t{1} * width * height);
  for (int row = 0; row < height; ++row) {
    const double own = 180. * (height - 1 - row) / (height - 1);
    const double polar = angle_scale > 0 ? own / angle_scale : angle_scale < 0 ? 180 + (own - 180) / -angle_scale : own;
    for (int turn = 0; turn < width; ++turn)
      values.push_back(polar >= 0 && polar <= 180 ? static_cast<float>(intensity(polar, turn)) : 0);
  }
  Image image{width, height, 1, TexelType::f32, std::vector<std::byte>(values.size() * sizeof(float))};
  std::memcpy(image.texels.data(), values.data(), image.texels.size());
  const Vec2f texel{1.f / static_cast<float>(width), 1.f / height};
  return {.image = std::make_shared<const Image>(std::move(image)),
          .mapping = {.scale = {1 - texel.x, 1 - texel.y}, .offset = {texel.x / 2, texel.y / 2}},
          .wrap = ImageTexture::Wrap::clamp};
}

}  // namespace motu::usd
