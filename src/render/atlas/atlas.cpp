#include "render/atlas/atlas.h"

#include <tbb/parallel_for_each.h>

#include <numeric>

#include "motu/error.h"
#include "render/atlas/uv_layout.h"
#include "scene/scene_data.h"

namespace motu {

struct LastBake {
  std::uint64_t version;
  float time;
  Bake bake;
  std::shared_ptr<const Surfaces> surfaces;
  std::shared_ptr<const Atlas> atlas;  ///< May be null.
};

std::shared_ptr<const Surfaces> Atlas::surfaces_of(const Scene& scene, const RenderSettings& settings) {
  const Bake& bake = settings.bake.value();
  const auto time =
      static_cast<float>(std::clamp((settings.camera.shutter_open + settings.camera.shutter_close) / 2, 0., 1.));
  auto& memory = scene.data().packed->last_bake;
  if (const std::shared_ptr<const LastBake> last = memory.load();
      last && last->version == scene.version() && last->time == time && last->bake.objects == bake.objects &&
      last->bake.copy == bake.copy)
    return last->surfaces;
  const auto surfaces = std::make_shared<const Surfaces>(scene, bake, time);
  memory.store(std::make_shared<const LastBake>(scene.version(), time, bake, surfaces));
  return surfaces;
}

std::shared_ptr<const Atlas> Atlas::of(const Scene& scene, const RenderSettings& settings) {
  const Bake& bake = settings.bake.value();
  const std::shared_ptr<const Surfaces> surfaces = surfaces_of(scene, settings);
  auto& memory = scene.data().packed->last_bake;
  const std::shared_ptr<const LastBake> last = memory.load();
  const bool is_own = last->surfaces == surfaces;  // Another thread may bake too.
  if (is_own && last->atlas && last->bake == bake &&
      (bake.ptex || (last->atlas->width() == settings.width && last->atlas->height() == settings.height)))
    return last->atlas;
  const auto atlas = std::make_shared<const Atlas>(surfaces, bake, settings.width, settings.height);
  if (is_own) memory.store(std::make_shared<const LastBake>(last->version, last->time, bake, surfaces, atlas));
  return atlas;
}

std::vector<std::span<const SurfacePart>> Atlas::wholes_of(const Surfaces& surfaces) {
  std::vector<std::span<const SurfacePart>> wholes;
  const auto of_one_prim = [](const SurfacePart& a, const SurfacePart& b) {
    return a.name.starts_with('/') && a.name == b.name && a.instance == b.instance;
  };
  for (const SurfacePart& part : surfaces.parts()) {
    if (wholes.empty() || !of_one_prim(wholes.back()[0], part)) wholes.emplace_back(&part, 0);
    wholes.back() = {wholes.back().data(), wholes.back().size() + 1};
  }
  return wholes;
}

std::span<const SurfacePart> Atlas::parts_of(const Surfaces& surfaces, const Bake& bake) {
  if (!bake.part) return surfaces.parts();
  const std::vector<std::span<const SurfacePart>> wholes = wholes_of(surfaces);
  if (*bake.part >= wholes.size())
    throw Error("the part to bake is {}; expected less than {}", *bake.part, wholes.size());
  return wholes[*bake.part];
}

Atlas::Atlas(std::shared_ptr<const Surfaces> surfaces, const Bake& bake, int width, int height)
    : surfaces_(std::move(surfaces)), width_(width), height_(height) {
  const std::span<const SurfacePart> parts = parts_of(*surfaces_, bake);
  if (bake.ptex) {
    ptex_ = lay_out_faces(*surfaces_, parts, *bake.ptex, charts_);
    width_ = ptex_->width;
    height_ = ptex_->height;
  } else {
    if (bake.udim && (*bake.udim < 1001 || *bake.udim > 9999))
      throw Error("the UDIM tile is {}; expected 1001 to 9999", *bake.udim);
    charts_ = lay_out_uvs(*surfaces_, parts, bake.udim, width, height);
  }
  tbb::parallel_for_each(charts_, [&](Chart& chart) {
    const double texel_width = std::sqrt(surfaces_->area(*chart.facet) / chart.area());
    chart.texel_width = static_cast<float>(texel_width > 1e-20 ? std::min(texel_width, 1e12) : 1e-20);
  });

  columns_ = (width_ + cell_side - 1) / cell_side;
  const int rows = (height_ + cell_side - 1) / cell_side;
  const auto for_each_entry = [&](const auto& visit) {
    for (const Chart& chart : charts_) {
      ChartPlane(chart).for_each_cell({0, 0, columns_, rows}, {cell_side, cell_side},
                                      [&](int x, int y) { visit(std::size_t{1} * y * columns_ + x, chart); });
    }
  };
  cell_starts_.resize(std::size_t{1} * rows * columns_ + 1);
  for_each_entry([&](std::size_t cell, const Chart&) { ++cell_starts_[cell]; });
  std::inclusive_scan(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
  cell_charts_.resize(cell_starts_.back());
  for_each_entry([&](std::size_t cell, const Chart& chart) { cell_charts_[--cell_starts_[cell]] = &chart; });
}

void Atlas::find_charts(const PixelBox& texels, std::vector<const Chart*>& charts) const {
  charts.clear();
  const PixelBox box = intersection(texels, {0, 0, width_, height_});
  if (box.width() <= 0 || box.height() <= 0) return;
  const auto may_reach = [&](const Chart* chart) {
    const auto& [a, b, c] = chart->corners;
    const auto [left, right] = std::minmax({a.x, b.x, c.x});
    const auto [top, bottom] = std::minmax({a.y, b.y, c.y});
    return double{right} > box.x0 && double{left} < box.x1 && double{bottom} > box.y0 && double{top} < box.y1;
  };
  for (int y = box.y0 / cell_side; y * cell_side < box.y1; ++y) {
    for (int x = box.x0 / cell_side; x * cell_side < box.x1; ++x) {
      const std::size_t cell = std::size_t{1} * y * columns_ + x;
      const std::span own =
          std::span(cell_charts_).subspan(cell_starts_[cell], cell_starts_[cell + 1] - cell_starts_[cell]);
      std::ranges::copy_if(own, std::back_inserter(charts), may_reach);
    }
  }
  std::ranges::sort(charts);
  charts.erase(std::ranges::unique(charts).begin(), charts.end());
}

}  // namespace motu
