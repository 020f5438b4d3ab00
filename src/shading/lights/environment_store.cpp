#include "shading/lights/environment_store.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "motu/error.h"
#include "shading/lights/ball_map.h"
#include "shading/lights/environment.h"
#include "shading/lights/portal_table.h"

namespace motu {
namespace {

/// Gathers count words in 31 bits, and a texel may take three.
constexpr std::int64_t max_texels = std::int64_t{1} << 29;
constexpr Vec3f compact_levels{2047, 2047, 1023};

std::size_t words_per_texel(const SkyRecord& map) { return map.compact ? 1 : 3; }
std::size_t bordered_texels(const SkyRecord& map) { return static_cast<std::size_t>(map.width + 2) * (map.height + 2); }

void check_image(const Image& image, const Encoding& encoding) {
  const std::int64_t width = image.width, height = image.height;
  if (width < 1 || height < 1 || width * height > max_texels || std::max(width, height) > 65536)
    throw Error("an environment map is {}x{}; expected 1 to 65536 texels on a side, and at most {} in all", width,
                height, max_texels);
  if (image.channels < 1 || image.channels > 4)
    throw Error("an environment map has {} channels; expected 1 to 4", image.channels);
  const int value_bytes = image.type == TexelType::u8 ? 1 : image.type == TexelType::f32 ? 4 : 2;
  const auto bytes = static_cast<std::size_t>(width * height * image.channels * value_bytes);
  if (image.texels.size() != bytes)
    throw Error("an environment map has {} bytes; expected {}", image.texels.size(), bytes);
  if (encoding.curve == Encoding::Curve::gamma && !(encoding.gamma > 0 && std::isfinite(encoding.gamma)))
    throw Error("an environment map's gamma is {}; expected more than 0", encoding.gamma);
}

/// The texel that lies at (x, y), which may be one step beyond an edge of the map.
Vector2<int> across_seams(const SkyRecord& map, int x, int y) {
  const int column = std::clamp(x, 0, map.width - 1), row = std::clamp(y, 0, map.height - 1);
  // Each edge of the octahedral square folds about its middle.
  if (map.equal_area) return {row == y ? column : map.width - 1 - column, column == x ? row : map.height - 1 - row};
  return {(x + map.width + (row == y ? 0 : map.width / 2)) % map.width, row};
}

void store_texels(const Image& image, const Encoding& encoding, const SkyRecord& map, std::uint32_t* words) {
  std::array<std::array<std::uint32_t, 3>, 256> compact_roots{};
  for (int value = 0; value < 256; ++value)
    for (int c = 0; c < 3; ++c)
      compact_roots[value][c] = std::lround(std::sqrt(encoding.to_linear(value / 255.f)) * compact_levels[c]);
  const std::size_t size = words_per_texel(map);
  const auto at = [&](int x, int y) {
    return words + (static_cast<std::size_t>(y + 1) * (map.width + 2) + (x + 1)) * size;
  };
  const int step = image.channels >= 3 ? 1 : 0;  // From one colour's channel to the next.

  tbb::parallel_for(0, map.height, [&](int y) {
    for (int x = 0; x < map.width; ++x) {
      if (map.compact) {
        const std::byte* stored = &image.texels[(static_cast<std::size_t>(y) * map.width + x) * image.channels];
        const auto root = [&](int c) {
          return compact_roots[std::to_integer<int>(stored[std::ptrdiff_t{c} * step])][c];
        };
        *at(x, y) = root(0) << 21 | root(1) << 10 | root(2);
        continue;
      }
      for (int c = 0; c < 3; ++c) {
        const float value = encoding.to_linear(image.value(x, y, c * step));
        at(x, y)[c] = std::bit_cast<std::uint32_t>(value < 0 ? 0.f : value);
      }
    }
  });
  for (int y = -1; y <= map.height; ++y) {
    const bool border_row = y < 0 || y == map.height;
    for (int x = -1; x <= map.width; x += border_row ? 1 : map.width + 1) {
      const Vector2<int> source = across_seams(map, x, y);
      std::copy_n(at(source.x, source.y), size, at(x, y));
    }
  }
}

/// The first texel that is NaN or too bright to compute with.
std::optional<Vector2<int>> find_bad_texel(const SkyRecord& map, const std::uint32_t* words) {
  if (map.compact) return {};
  for (int y = 0; y < map.height; ++y) {
    const std::span row(words + (static_cast<std::size_t>(y + 1) * (map.width + 2) + 1) * 3,
                        std::size_t{3} * map.width);
    const auto bad =
        std::ranges::find_if(row, [](std::uint32_t word) { return !(std::bit_cast<float>(word) <= 1e18f); });
    if (bad != row.end()) return {{static_cast<int>(bad - row.begin()) / 3, y}};
  }
  return {};
}

/// The texels, counted from the border, whose weighted sum is the mean of the interpolated map over one cell.
struct CellSpan {
  int first;
  std::vector<float> weights;
};

std::vector<CellSpan> cell_spans(int texels, int cells, bool nearest) {
  const auto filter_below = [&](double x) {
    if (nearest) return std::clamp(x + 0.5, 0.0, 1.0);
    const double t = std::clamp(x, -1.0, 1.0);
    return 0.5 + t - 0.5 * t * std::abs(t);
  };
  const double size = static_cast<double>(texels) / cells;
  std::vector<CellSpan> spans;
  for (int cell = 0; cell < cells; ++cell) {
    const double start = cell * size + 0.5, end = start + size;
    CellSpan& span = spans.emplace_back(static_cast<int>(start));
    for (int texel = span.first; texel < end + 1; ++texel)
      span.weights.push_back(static_cast<float>((filter_below(end - texel) - filter_below(start - texel)) / size));
  }
  return spans;
}

/// A map's brightness on its sampling grid.
class BrightnessGrid {
 public:
  BrightnessGrid(const EnvironmentTable& sky, const SkyRecord& map)
      : columns_(map.columns), cells_(static_cast<std::size_t>(map.columns) * map.rows) {
    const std::vector<CellSpan> across = cell_spans(map.width, map.columns, shows_texels(map)),
                                down = cell_spans(map.height, map.rows, shows_texels(map));
    tbb::parallel_for(0, map.rows, [&](int row) {
      std::vector<float> line(map.width + 2);
      int texel = down[row].first * (map.width + 2);
      for (const float weight : down[row].weights)
        for (float& sum : line) sum += weight * average(map_texel(sky, map, texel++, true) * map.scale);
      float* cell = &cells_[static_cast<std::size_t>(row) * columns_];
      for (const CellSpan& span : across)
        *cell++ = std::inner_product(span.weights.begin(), span.weights.end(), &line[span.first], 0.f);
    });
    const auto height = [&](int edge) { return std::cos(std::numbers::pi * edge / map.rows); };
    for (int row = 0; row < map.rows; ++row)
      sphere_shares_.push_back((map.equal_area ? 1.0 / map.rows : (height(row) - height(row + 1)) / 2) / map.columns);
  }

  /// Of the cell that a direction in the world falls in. `map` is the one that it was made from.
  float towards(const SkyRecord& map, const Vec3f& world_direction) const {
    const Vec3f direction = normalize(map.map_from_world * lookup_direction(map, world_direction));
    const Vec2f uv = map.equal_area ? equal_area_from_direction(direction) : lat_long_from_direction(direction);
    return cells_[cell_at(uv.y * map.rows, map.rows) * columns_ + cell_at(uv.x * columns_, columns_)];
  }

  /// The mean over all directions of (brightness - threshold) to the power 1 or 2, where that is positive.
  double moment_above(double threshold, int power) const {
    double sum = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i)
      sum += excess(i, threshold) * (power == 2 ? cells_[i] - threshold : 1);
    return sum;
  }

  /// Each cell's part of `moment_above(threshold, 1)`.
  std::vector<double> weights_above(double threshold) const {
    std::vector<double> weights(cells_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) weights[i] = excess(i, threshold);
    return weights;
  }

 private:
  double excess(std::size_t cell, double threshold) const {
    return std::max(cells_[cell] - threshold, 0.0) * sphere_shares_[cell / columns_];
  }

  int columns_;
  std::vector<float> cells_;
  std::vector<double> sphere_shares_;  ///< Of one cell in each row.
};

/// Appends the cumulative shares of a power of two of `weights`, and their guides.
void append_cells(std::span<const double> weights, std::vector<float>& floats, std::vector<std::uint32_t>& words) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const std::size_t count = weights.size(), start = floats.size();
  double sum = 0;
  floats.push_back(0);
  for (const double weight : weights) floats.push_back(total > 0 ? static_cast<float>((sum += weight) / total) : 1.f);

  const float* ends = &floats[start + 1];
  std::uint32_t first = 0, last = 0;
  for (std::size_t guide = 0; guide < count; ++guide) {
    while (ends[first] * static_cast<float>(count) <= static_cast<float>(guide)) ++first;
    while (ends[last] * static_cast<float>(count) < static_cast<float>(guide + 1)) ++last;
    words.push_back(first | last << 16);
  }
}

/// A portal's table is fine enough to look up each cell of the sky's own grid.
void set_portal(const EnvironmentLight& light, SkyRecord& sky) {
  sky.portal = light.portal ? portal_record(*light.portal, std::clamp(2 * sky.rows, 64, 512)) : PortalRecord{};
}

bool has_portal(const SkyRecord& sky) { return sky.portal.cells > 0; }

/// Sets all of a map's record that does not depend on its texels.
void set_look(const EnvironmentLight& light, SkyRecord& map) {
  const BallMap orientation(light.world_from_light);
  if (!(orientation.condition() < 1e4))
    throw Error("an environment map's transform is nearly singular or not finite; expected one that can be inverted");
  map.world_from_map = orientation.forward.as<float>();
  map.map_from_world = orientation.inverse.as<float>();
  map.scale = map.compact ? light.scale / (compact_levels * compact_levels) : light.scale;
  map.rules = rules_of(light.controls);
  map.channels = light.controls.channels;
  map.shadows = light.controls.shadows;
  map.nearest = light.nearest;
  set_portal(light, map);
}

}  // namespace

EnvironmentStore::EnvironmentStore(std::span<const Revision> lights, const EnvironmentTable& old,
                                   const std::shared_ptr<const EnvironmentStore>& owner) {
  const bool keeps_texels =
      std::ranges::none_of(lights, [](const Revision& revision) { return revision.light.map && revision.old_sky < 0; });
  if (keeps_texels && old.texels) {
    lent_.texels = old.texels;
    texel_owner_ = owner && owner->lent_.texels ? owner->texel_owner_ : owner;
  }
  for (const auto& [light, old_sky] : lights) {
    if (old_sky < 0) {
      add(light);
      continue;
    }
    SkyRecord& map = skies_.emplace_back(old.skies[old_sky]);
    set_look(light, map);
    if (keeps_texels) continue;
    const std::uint32_t* first = old.texels + std::exchange(map.texels, texels_.size());
    texels_.insert(texels_.end(), first, first + bordered_texels(map) * words_per_texel(map));
  }
  if (keeps_texels && samples_like(old)) {
    for (std::size_t i = 0; i < skies_.size(); ++i) skies_[i].weight = old.skies[i].weight;
    lent_.guides = old.guides;
    lent_.floats = old.floats;
    if (old.floats) table_owner_ = owner && owner->lent_.floats ? owner->table_owner_ : owner;
    return;
  }
  for (SkyRecord& sky : skies_) sky.weight = 0;
  finish();
}

/// Where one sky alone lights the scene, with no portal, its tables are right at any turn, and for any colour that has
/// the same channels.
bool EnvironmentStore::samples_like(const EnvironmentTable& old) const {
  const auto lights = [](const SkyRecord& sky) { return sky.channels != 0; };
  const auto bearing = [&](const SkyRecord& sky) {
    return std::tuple(sky.width, sky.texels, sky.nearest, has_portal(sky), sky.rules & has_true_shadows, lights(sky),
                      sky.scale.x > 0, sky.scale.y > 0, sky.scale.z > 0);
  };
  return std::ranges::count_if(skies_, lights) <= 1 && std::ranges::none_of(skies_, has_portal) &&
         std::ranges::equal(skies_, std::span(old.skies, old.count), {}, bearing, bearing);
}

void EnvironmentStore::add_constant(const SkyRecord& sky) {
  if (sky.scale == Rgb{0, 0, 0}) return;
  const auto alike = std::ranges::find_if(skies_, [&](const SkyRecord& other) {
    return other.width == 0 && other.rules == sky.rules && other.channels == sky.channels &&
           other.shadows == sky.shadows && !has_portal(other) && !has_portal(sky);
  });
  if (alike == skies_.end()) {
    skies_.push_back(sky);
  } else {
    alike->scale += sky.scale;
  }
}

void EnvironmentStore::add(const EnvironmentLight& light) {
  const std::int32_t rules = rules_of(light.controls);
  if (!light.map) {
    SkyRecord sky{
        .scale = light.scale, .rules = rules, .channels = light.controls.channels, .shadows = light.controls.shadows};
    set_portal(light, sky);
    add_constant(sky);
    return;
  }
  const Image& image = *light.map;
  check_image(image, light.encoding);
  const bool equal_area = light.mapping == EnvironmentLight::Mapping::equal_area, compact = image.type == TexelType::u8;
  const auto cells = [](int texels, unsigned most) {
    return static_cast<std::int32_t>(std::clamp(std::bit_ceil(static_cast<unsigned>(texels)), 32u, most));
  };
  SkyRecord map{.width = image.width,
                .height = image.height,
                .equal_area = equal_area,
                .compact = compact,
                .texels = texels_.size(),
                .columns = cells(image.width, equal_area ? 1024 : 2048),
                .rows = cells(image.height, 1024)};
  set_look(light, map);
  texels_.resize(map.texels + bordered_texels(map) * words_per_texel(map));
  store_texels(image, light.encoding, map, &texels_[map.texels]);
  if (const auto bad = find_bad_texel(map, &texels_[map.texels])) {
    texels_.resize(map.texels);
    const auto value = [&](int c) { return image.value(bad->x, bad->y, image.channels >= 3 ? c : 0); };
    throw Error("an environment map's texel in column {}, row {} is [{} {} {}]; expected numbers up to 1e18", bad->x,
                bad->y, value(0), value(1), value(2));
  }
  skies_.push_back(map);
}

void EnvironmentStore::finish() {
  std::vector<std::optional<BrightnessGrid>> grids(skies_.size());
  std::vector<double> means(skies_.size()), weights(skies_.size());
  for (std::size_t i = 0; i < skies_.size(); ++i) {
    const SkyRecord& sky = skies_[i];
    if (sky.channels == 0) continue;  // A backdrop lights nothing.
    means[i] = sky.width == 0 ? average(sky.scale) : grids[i].emplace(table(), sky).moment_above(0, 1);
  }
  for (std::size_t i = 0; i < skies_.size(); ++i) {
    SkyRecord& sky = skies_[i];
    const std::optional<BrightnessGrid>& grid = grids[i];
    if (has_portal(sky)) {
      weights[i] = means[i];
      const auto brightness = [&](const Vec3f& direction) { return grid ? grid->towards(sky, direction) : 1; };
      if (means[i] > 0) append_portal_sums(sky.portal, brightness, guides_);
    } else if (!(sky.rules & has_true_shadows)) {
      weights[i] = means[i];
      if (grid && means[i] > 0) append_distribution(sky, grid->weights_above(0));
    } else if (grid) {
      double sky_mean = 0;  // Of all that BSDF rays find wherever they find this.
      for (std::size_t k = 0; k < skies_.size(); ++k)
        if ((skies_[k].rules & has_true_shadows) && !has_portal(skies_[k]) && !(sky.channels & ~skies_[k].channels))
          sky_mean += means[k];
      // Up to twice the mean, which is what a uniform sky over black ground has, BSDF rays do well. What stands out
      // above that earns a shadow ray once sampling it would more than halve the variance (see docs/lights.md).
      constexpr double tolerated_variance = 0.25;
      if (!(grid->moment_above(means[i] + sky_mean, 2) > tolerated_variance * sky_mean * sky_mean)) continue;
      // MIS compensation (Karlik et al. 2019): sample only what exceeds the mean.
      weights[i] = grid->moment_above(means[i], 1);
      append_distribution(sky, grid->weights_above(means[i]));
    }
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < skies_.size(); ++i)
    if (weights[i] > 0) skies_[i].weight = static_cast<float>(weights[i] / total);
}

void EnvironmentStore::describe(LightTable& lights) const {
  lights.sky = table();
  lights.has_environment = std::ranges::any_of(skies_, [](const SkyRecord& sky) { return sky.scale != Rgb{0, 0, 0}; });
  lights.samples[static_cast<int>(LightGroup::environment)] =
      std::ranges::any_of(skies_, [](const SkyRecord& sky) { return sky.weight > 0; });
}

void EnvironmentStore::append_distribution(SkyRecord& map, std::span<const double> weights) {
  const std::size_t columns = map.columns, rows = map.rows;
  const auto row_at = [&](std::size_t row) { return weights.subspan(row * columns, columns); };
  std::vector<double> row_sums(rows);
  for (std::size_t row = 0; row < rows; ++row)
    row_sums[row] = std::accumulate(row_at(row).begin(), row_at(row).end(), 0.0);

  map.cdfs = floats_.size();
  map.guides = guides_.size();
  append_cells(row_sums, floats_, guides_);
  for (std::size_t row = 0; row < rows; ++row) append_cells(row_at(row), floats_, guides_);

  // From the rounded shares rather than the weights, so that they are the densities that sampling really has.
  map.densities = floats_.size();
  const auto share = [&](std::size_t index) { return floats_[map.cdfs + index + 1] - floats_[map.cdfs + index]; };
  for (std::size_t row = 0; row < rows; ++row)
    for (std::size_t column = 0; column < columns; ++column)
      floats_.push_back(share(row) * share(rows + 1 + row * (columns + 1) + column) *
                        static_cast<float>(rows * columns));
}

EnvironmentTable EnvironmentStore::table() const {
  return {skies_.data(),
          static_cast<std::int32_t>(skies_.size()),
          lent_.texels ? lent_.texels : texels_.data(),
          lent_.guides ? lent_.guides : guides_.data(),
          lent_.floats ? lent_.floats : floats_.data(),
          std::ranges::any_of(skies_, has_portal)};
}

std::size_t EnvironmentStore::bytes() const {
  return skies_.size() * sizeof(SkyRecord) + 4 * (texels_.size() + guides_.size() + floats_.size());
}

}  // namespace motu
