#include "usd/looks/signals.h"

#include <cmath>
#include <numbers>

#include "texture/arithmetic.h"

namespace motu::usd::looks {
namespace {

using Operation = MathTexture::Operation;

constexpr Matrix3<float> nothing{{}, {}, {}};

Matrix3<float> diagonal(const Rgb& d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
bool has_equal_channels(const Rgb& color) { return color.x == color.y && color.y == color.z; }

/// `make` is given the operands as inputs.
template <class Make, class... Signals>
Signal joined_by(const Make& make, const Signals&... operands) {
  TextureGraph* graph = nullptr;
  for (TextureGraph* const own : {operands.graph...}) graph = own ? own : graph;
  if (!graph) throw Untranslatable("a function of texture coordinates that is not affine");
  // The braces fix the order, and so the textures' ids.
  const std::array inputs{graph->color(operands)...};
  return graph->add(std::apply(make, inputs), {.is_grey = (operands.is_grey() && ...)});
}

Signal calculated(Operation operation, const Signal& a, const Signal& b) {
  if (a.is_constant() && b.is_constant()) {
    const auto channel = [&](int c) { return calculate(step_of(operation), a.offset[c], b.offset[c]); };
    return Rgb{channel(0), channel(1), channel(2)};
  }
  return joined_by([&](const ColorInput& x, const ColorInput& y) { return MathTexture{operation, x, y}; }, a, b);
}

}  // namespace

Signal Signal::coordinates(const pxr::TfToken& uv_set) {
  Signal signal;
  signal.matrix = diagonal({1, 1, 0});
  signal.uv_set = uv_set;
  return signal;
}

bool Signal::is_grey() const {
  if (!has_equal_channels(offset)) return false;
  if (graph && graph->facts(texture).is_grey) return has_equal_channels(matrix * Rgb{1, 1, 1});
  return has_equal_channels(matrix.x) && has_equal_channels(matrix.y) && has_equal_channels(matrix.z);
}

Signal Signal::transformed(const Matrix3<float>& by, const Rgb& then_add) const {
  Signal result = *this;
  result.offset = by * offset + then_add;
  result.matrix = by * matrix;
  if (graph && graph->facts(texture).is_grey) result.matrix = diagonal(result.matrix * Rgb{1, 1, 1});
  return result.matrix == nothing ? Signal(result.offset) : result;
}

Signal Signal::weighted_sum(const Rgb& weights) const {
  const Rgb one{1, 1, 1};
  return transformed({one * weights.x, one * weights.y, one * weights.z});
}

Signal Signal::channel(int index) const {
  Rgb weights{0, 0, 0};
  weights[index] = 1;
  const Rgb row = matrix.transposed() * weights;
  // One channel of a file takes a quarter of the cache that its colour does.
  for (int c = 0; graph && c < 3; ++c) {
    if (row[c] == 0 || row[(c + 1) % 3] != 0 || row[(c + 2) % 3] != 0) continue;
    if (const std::optional<Signal> alone = graph->one_channel_of(texture, c)) return *alone * row[c] + offset[index];
  }
  return weighted_sum(weights);
}

UvMapping Signal::mapping() const {
  if (graph) throw Untranslatable("texture coordinates that come from a texture");
  const UvMapping result{{matrix.x.x, matrix.y.y}, {offset.x, offset.y}, {matrix.y.x, matrix.x.y}};
  for (const Vec2f& pair : {result.scale, result.offset, result.shear})
    if (!std::isfinite(pair.x + pair.y)) throw Untranslatable("texture coordinates that are not finite");
  return result;
}

Signal operator+(const Signal& a, const Signal& b) {
  if (b.is_constant()) return a.transformed({}, b.offset);
  if (a.is_constant()) return b + a;
  if (a.texture != b.texture || a.uv_set != b.uv_set) return calculated(Operation::sum, a, b);
  Signal sum = a;
  sum.matrix = {a.matrix.x + b.matrix.x, a.matrix.y + b.matrix.y, a.matrix.z + b.matrix.z};
  return sum.transformed({}, b.offset);
}

Signal operator-(const Signal& a, const Signal& b) { return a + b * -1; }

Signal operator*(const Signal& a, const Signal& b) {
  if (b.is_constant()) return a.transformed(diagonal(b.offset));
  if (a.is_constant()) return b * a;
  return joined_by([](const ColorInput& x, const ColorInput& y) { return ProductTexture{x, y}; }, a, b);
}

Signal operator/(const Signal& a, const Signal& b) {
  if (b.is_constant() && !a.is_constant()) return a * calculated(Operation::quotient, 1, b);
  return a.is(0) ? a : calculated(Operation::quotient, a, b);
}

Signal power(const Signal& base, const Signal& exponent) {
  if (exponent.is(1)) return base;
  const bool is_plain = base.graph && base.matrix == Matrix3<float>{} && base.offset == Rgb{0, 0, 0};
  if (is_plain && exponent.is_constant() && exponent.is_grey())
    if (const std::optional<Signal> decoded = base.graph->raised(base.texture, exponent.offset.x)) return *decoded;
  return calculated(Operation::power, base, exponent);
}

Signal minimum(const Signal& a, const Signal& b) { return calculated(Operation::minimum, a, b); }
Signal maximum(const Signal& a, const Signal& b) { return calculated(Operation::maximum, a, b); }
Signal at_least(const Signal& a, const Signal& threshold) { return calculated(Operation::threshold, a, threshold); }

Signal blend(const Signal& at_0, const Signal& at_1, const Signal& amount) {
  if (at_0.is_constant() && at_1.is_constant() && !amount.is_constant()) return at_0 + (at_1 - at_0) * amount;
  if (amount.is_constant() || !amount.is_grey()) return at_0 * (1 - amount) + at_1 * amount;
  const auto mix = [](const ColorInput& a, const ColorInput& b, const ColorInput& share) {
    return MixTexture{a, b, {0, share.texture}};
  };
  return joined_by(mix, at_0, at_1, amount);
}

Signal turned(const Signal& coordinates, float degrees) {
  // Rounded, so that a quarter or a half turn is exact.
  const auto exact = [](double x) { return static_cast<float>(std::round(x * 1e12) / 1e12); };
  const double radians = degrees * std::numbers::pi / 180;
  const float cosine = exact(std::cos(radians)), sine = exact(std::sin(radians));
  return coordinates.transformed({{cosine, sine, 0}, {-sine, cosine, 0}, {0, 0, 1}});
}

}  // namespace motu::usd::looks
