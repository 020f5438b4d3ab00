// Each chart is clipped to each texel, so that a sliver of surface gets all of its texel's samples.
#include "render/atlas/texel_window.h"

#include <numeric>

namespace motu {
namespace {

class ClippingFinder final : public TexelFinder {
 public:
  explicit ClippingFinder(const Atlas& atlas) : atlas_(atlas), folds_(atlas.ptex() && atlas.ptex()->are_triangles) {}

  bool turn_to(const PixelBox& texels) override {
    box_ = texels;
    atlas_.find_charts(texels, charts_);
    planes_.clear();
    unsorted_.clear();
    starts_.assign(std::size_t{1} * texels.width() * texels.height() + 1, 0);
    for (const Chart* chart : charts_)
      planes_.emplace_back(*chart).for_each_cell(texels, {1, 1}, [&](int x, int y) { clip(x, y); });

    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    fragments_.resize(unsorted_.size());
    for (const Fragment& fragment : unsorted_) fragments_[--starts_[fragment.texel]] = fragment;
    for (std::size_t i = 1; i < fragments_.size(); ++i)
      if (fragments_[i].texel == fragments_[i - 1].texel) fragments_[i].area += fragments_[i - 1].area;
    return !fragments_.empty();
  }

  bool is_covered(int texel) const override { return starts_[texel + 1] > starts_[texel]; }

  float find(int texel, Vec2f u, Hit& hit) const override {
    const std::span own = std::span(fragments_).subspan(starts_[texel], starts_[texel + 1] - starts_[texel]);
    const int row = texel / box_.width();
    const double x = box_.x0 + texel % box_.width(), y = box_.y0 + row;
    const Fragment* fragment = own.data();
    // Going straight to the point keeps the samples' strata, but takes a search.
    if (constexpr std::size_t few = 16; own.back().area > 0.9999f && own.size() <= few) {
      if (folds_ && u.x + u.y > 1) u = {1 - u.y, 1 - u.x};
      while (fragment != &own.back() && planes_[fragment->chart].depth_at(x + u.x, y + u.y) < 0) ++fragment;
    } else {
      const float area = u.x * own.back().area;
      fragment = &*std::ranges::upper_bound(own.first(own.size() - 1), area, {}, &Fragment::area);
      const float before = fragment == own.data() ? 0 : fragment[-1].area;
      const float root = std::sqrt(std::clamp((area - before) / std::max(fragment->area - before, 1e-20f), 0.f, 1.f));
      const auto& [a, b, c] = fragment->corners;
      u = {a.x + root * (b.x - a.x + u.y * (c.x - b.x)), a.y + root * (b.y - a.y + u.y * (c.y - b.y))};
    }
    const Chart& chart = *charts_[fragment->chart];
    const auto sides = planes_[fragment->chart].sides();
    hit = atlas_.surfaces().hit_of(*chart.facet);
    hit.at = Surfaces::place_on(hit, sides[0].at(x + u.x, y + u.y), sides[1].at(x + u.x, y + u.y));
    // As if from afar, so that new rays also clear a copy of the surface that lies within rounding of it.
    hit.distance = 1e6f * chart.texel_width;
    return chart.texel_width;
  }

 private:
  /// A triangle of one chart within one texel; or the whole texel.
  struct Fragment {
    Corners corners;  ///< From the texel's top left.
    float area;       ///< Once they are sorted, with that of the texel's earlier ones.
    std::uint32_t chart, texel;
  };

  /// For the last of `planes_` (Sutherland and Hodgman 1974).
  void clip(int x, int y) {
    std::array<Vec2f, 8> polygon{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    std::size_t count = 4;
    bool is_whole = true;
    for (const ChartPlane::Linear& side : planes_.back().sides()) {
      const auto depth = [&](const Vec2f& point) { return side.at(x + double{point.x}, y + double{point.y}); };
      if (side.at(x + (side.per_x < 0), y + (side.per_y < 0)) >= 0) continue;
      is_whole = false;
      const std::array<Vec2f, 8> before = polygon;
      const std::size_t corners = std::exchange(count, 0);
      for (std::size_t i = 0; i < corners; ++i) {
        const Vec2f &from = before[i], &to = before[(i + 1) % corners];
        const double first = depth(from), second = depth(to);
        if (first >= 0 && count < polygon.size()) polygon[count++] = from;
        if ((first >= 0) == (second >= 0) || count == polygon.size()) continue;
        const auto share = static_cast<float>(first / (first - second));
        polygon[count++] = {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
      }
    }
    const auto add = [&](const Corners& corners, double area) {
      const std::uint32_t texel = (y - box_.y0) * box_.width() + x - box_.x0;
      unsorted_.push_back({corners, static_cast<float>(area), static_cast<std::uint32_t>(planes_.size() - 1), texel});
      ++starts_[texel];
    };
    if (is_whole) return add({polygon[0], polygon[1], polygon[2]}, 1);
    for (std::size_t i = 2; i < count; ++i) {
      const Corners corners{polygon[0], polygon[i - 1], polygon[i]};
      if (const double area = signed_area(corners); area > 1e-10) add(corners, area);
    }
  }

  const Atlas& atlas_;
  bool folds_;
  PixelBox box_;
  std::vector<const Chart*> charts_;
  std::vector<ChartPlane> planes_;  ///< Of those.
  std::vector<Fragment> unsorted_, fragments_;
  std::vector<std::uint32_t> starts_;  ///< In `fragments_`: for each texel, and one more.
};

}  // namespace

std::unique_ptr<TexelFinder> TexelWindow::make_finder() const { return std::make_unique<ClippingFinder>(*atlas_); }

}  // namespace motu
