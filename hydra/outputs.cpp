#include "hydra/outputs.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace motu::hydra {
namespace {

/// In the order of `Output`.
constexpr std::string_view output_names[] = {"color",    "albedo", "normal", "Neye",       "depth",    "cameraDepth",
                                             "position", "Peye",   "primId", "instanceId", "elementId"};

GfVec4d widened(const GfVec3d& v) { return {v[0], v[1], v[2], 1}; }

/// None if it is no number and no vector of three or four.
std::optional<GfVec4d> as_pixel(const VtValue& value) {
  if (const VtValue cast = VtValue::Cast<GfVec4d>(value); !cast.IsEmpty()) return cast.UncheckedGet<GfVec4d>();
  if (const VtValue cast = VtValue::Cast<GfVec3d>(value); !cast.IsEmpty()) return widened(cast.UncheckedGet<GfVec3d>());
  if (const VtValue cast = VtValue::Cast<double>(value); !cast.IsEmpty()) return GfVec4d(cast.UncheckedGet<double>());
  return {};
}

/// Stretches a source of `width` by `height` pixels over the window. `make_reader` gives each task a function from an
/// index in the source to a value.
template <class MakeReader>
void paint_rows(const Canvas& canvas, const PixelBox& window, int width, int height, const GfVec4d& clear,
                const MakeReader& make_reader) {
  const auto nearest = [](std::int64_t pixel, std::int64_t size, std::int64_t source_size) {
    return static_cast<std::size_t>((2 * pixel + 1) * source_size / (2 * size));
  };
  const int first = std::max(window.x0, 0), end = width == 0 ? 0 : std::min(window.x1, canvas.width);
  std::vector<std::size_t> columns;
  for (int x = first; x < end; ++x) columns.push_back(nearest(x - window.x0, window.width(), width));

  const auto paint_some = [&](const tbb::blocked_range<int>& rows) {
    auto read = make_reader();
    std::vector<GfVec4d> values;
    for (int y = rows.begin(); y < rows.end(); ++y) {
      values.assign(canvas.width, clear);
      if (y >= window.y0 && y < window.y1) {
        const std::size_t row = nearest(y - window.y0, window.height(), height) * width;
        for (std::size_t i = 0; i < columns.size(); ++i)
          values[first + i] = i > 0 && columns[i] == columns[i - 1] ? values[first + i - 1] : read(row + columns[i]);
      }
      canvas.set_row(0, y, values);
    }
  };
  // Isolated, or while it holds the buffer's lock this thread might take up the host's tasks.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(tbb::blocked_range(0, canvas.height, 16), paint_some); });
}

void paint_sampled(Output output, const Picture& picture, const Viewpoint& viewpoint, const GfVec4d& clear,
                   const Canvas& canvas) {
  const auto with = [&](const auto& read) {
    paint_rows(canvas, viewpoint.window, picture.width, picture.height, clear, [&] { return read; });
  };
  if (output == Output::color) {
    return with([&](std::size_t pixel) {
      const GfVec4d color(GfVec4f(&picture.rgba[4 * pixel]));
      return color + clear * (1 - color[3]);
    });
  }
  const auto layer = picture.layers.find(*layer_of(output));
  with([&](std::size_t pixel) {
    if (layer == picture.layers.end()) return clear;
    const GfVec3d value(GfVec3f(&layer->second.values[3 * pixel]));
    return widened(output == Output::eye_normal ? viewpoint.eye_from_world.TransformDir(value) : value);
  });
}

void paint_picked(Output output, const PickMap& picks, const Viewpoint& viewpoint, const LiveScene& scene,
                  const GfVec4d& clear, const Canvas& canvas) {
  const GfMatrix4d clip_from_world = viewpoint.eye_from_world * viewpoint.clip_from_eye;
  const LiveScene::Identities identities(scene);
  paint_rows(canvas, viewpoint.window, picks.width, picks.height, clear, [&] {
    // Neighbours are mostly on one instance, which takes a while to find.
    return [&, last_instance = std::uint64_t{0}, instance_id = -1](std::size_t pixel) mutable {
      const Pick& pick = picks.pixels[pixel];
      if (std::isinf(pick.depth)) return clear;
      const GfVec3d position(pick.position.x, pick.position.y, pick.position.z);
      switch (output) {
        case Output::depth:
          return GfVec4d(std::clamp((clip_from_world.Transform(position)[2] + 1) / 2, 0., 1.));
        case Output::camera_depth:
          return GfVec4d(pick.depth);
        case Output::position:
          return widened(position);
        case Output::eye_position:
          return widened(viewpoint.eye_from_world.Transform(position));
        case Output::prim_id:
          return GfVec4d(identities.prim_id(pick.shape));
        case Output::element_id:
          return GfVec4d(identities.element_id(pick.shape, pick.face));
        default:
          if (instance_id < 0 || pick.instance != last_instance) instance_id = identities.instance_id(pick.instance);
          last_instance = pick.instance;
          return GfVec4d(instance_id);
      }
    };
  });
}

}  // namespace

std::optional<Output> output_named(const TfToken& name) {
  const auto* const found = std::ranges::find(output_names, std::string_view(name.GetString()));
  if (found == std::end(output_names)) return {};
  return static_cast<Output>(found - output_names);
}

HdAovDescriptor descriptor_of(Output output) {
  if (output == Output::color) return {HdFormatFloat32Vec4, false, VtValue(GfVec4f(0))};
  if (output == Output::depth) return {HdFormatFloat32, false, VtValue(1.f)};
  if (output == Output::camera_depth) return {HdFormatFloat32, false, VtValue(0.f)};
  if (output >= Output::prim_id) return {HdFormatInt32, false, VtValue(-1)};
  return {HdFormatFloat32Vec3, false, VtValue(GfVec3f(0))};
}

std::optional<Aov> layer_of(Output output) {
  if (output == Output::albedo) return Aov::albedo;
  if (output == Output::normal || output == Output::eye_normal) return Aov::normal;
  return {};
}

void paint(Output output, const Snapshot& snapshot, const LiveScene& scene, const VtValue& clear_value,
           const Canvas& canvas) {
  const GfVec4d clear = as_pixel(clear_value).value_or(*as_pixel(descriptor_of(output).clearValue));
  if (needs_picks(output) && snapshot.picks) {
    paint_picked(output, *snapshot.picks, snapshot.viewpoint, scene, clear, canvas);
  } else if (!needs_picks(output) && snapshot.frame) {
    paint_sampled(output, *snapshot.frame->picture, snapshot.viewpoint, clear, canvas);
  } else {
    const std::vector<GfVec4d> row(canvas.width, clear);
    for (int y = 0; y < canvas.height; ++y) canvas.set_row(0, y, row);
  }
}

}  // namespace motu::hydra
