#include <tbb/parallel_for.h>

#include <map>

#include "bake/finisher.h"
#include "bake/padding.h"
#include "render/film.h"

namespace motu {
namespace {

/// Faces that meet at a position share a vertex, which makes them neighbours in the file.
struct FaceCage {
  std::vector<std::uint32_t> indices;
  std::vector<Vec3f> positions;
  std::size_t corners;

  explicit FaceCage(const PtexLayout& layout) : corners(layout.are_triangles ? 3 : 4) {
    std::map<std::array<float, 3>, std::uint32_t> known;
    for (const PtexLayout::Face& face : layout.faces) {
      for (std::size_t k = 0; k < corners; ++k) {
        const Vec3f& at = face.corners[k];
        auto vertex = static_cast<std::uint32_t>(positions.size());
        if (!face.is_alone) vertex = known.try_emplace({at.x, at.y, at.z}, vertex).first->second;
        // A quad that is a triangle in space must still have four edges.
        if (std::ranges::count(std::span(indices).last(k), vertex)) vertex = positions.size();
        if (vertex == positions.size()) positions.push_back(at);
        indices.push_back(vertex);
      }
    }
  }
  std::span<const std::uint32_t> of(std::uint32_t face) const {
    return std::span(indices).subspan(corners * face, corners);
  }
};

/// The network needs an image, so each face gets a rim of its own colours against its chance neighbours on the shelves.
void denoise_faces(Finisher& finisher, std::span<const PtexLayout::Shelf> shelves, std::span<Picture> faces) {
  constexpr int rim = 4;
  const auto for_each_texel = [&](const auto& visit) {
    auto face = faces.begin();
    int top = 0;
    for (const PtexLayout::Shelf& shelf : shelves) {
      int left = 0;
      for (const auto end = face + std::ssize(shelf.faces); face != end; left += face++->window.width() + 2 * rim) {
        const int width = face->window.width(), height = face->window.height();
        for (int y = -rim; y < height + rim; ++y) {
          for (int x = -rim; x < width + rim; ++x) {
            const int i = std::clamp(x, 0, width - 1), j = std::clamp(y, 0, height - 1);
            visit(&face->rgba[4 * (std::size_t{1} * j * width + i)], left + rim + x, top + rim + y, i == x && j == y);
          }
        }
      }
      top += shelf.y1 - shelf.y0 + 2 * rim;
    }
  };
  Picture sheet;
  for_each_texel([&](float*, int x, int y, bool) {
    sheet.window = {0, 0, std::max(sheet.window.x1, x + 1), std::max(sheet.window.y1, y + 1)};
  });
  sheet.rgba.resize(std::size_t{4} * sheet.window.x1 * sheet.window.y1);
  const auto on_sheet = [&](int x, int y) { return &sheet.rgba[4 * (std::size_t{1} * y * sheet.window.x1 + x)]; };
  for_each_texel([&](float* texel, int x, int y, bool) { std::copy_n(texel, 3, on_sheet(x, y)); });
  finisher.denoise(sheet, shelves.front().y0, shelves.back().y1);
  for_each_texel([&](float* texel, int x, int y, bool is_own) { std::copy_n(on_sheet(x, y), is_own ? 3 : 0, texel); });
}

class FaceFinisher {
 public:
  FaceFinisher(Finisher& finisher, const PtexLayout& layout, std::optional<PtexWriter>& file)
      : finisher_(finisher),
        layout_(layout),
        cage_(layout),
        file_(file.emplace(PtexFormat{.type = TexelType::f32, .triangles = layout.are_triangles},
                           PtexCage{.indices = cage_.indices, .positions = cage_.positions})),
        around_vertices_(cage_.positions.size()) {}

  void add(std::span<const PtexLayout::Shelf> shelves) {
    const Picture band = finisher_.traced().rows(shelves.front().y0, shelves.back().y1);
    std::vector<std::uint32_t> ids;
    for (const PtexLayout::Shelf& shelf : shelves) ids.insert(ids.end(), shelf.faces.begin(), shelf.faces.end());
    std::vector<Picture> faces(ids.size());
    std::vector<std::uint8_t> is_open(ids.size());
    tbb::parallel_for(std::size_t{0}, ids.size(), [&](std::size_t i) {
      Picture& face = faces[i] = cropped(band, layout_.faces[ids[i]].texels);
      for (std::size_t alpha = 3; alpha < face.rgba.size(); alpha += 4)
        is_open[i] |= face.rgba[alpha] == texel_is::open;
      fill_enclosed(face, finisher_.options().padding);
      pad_charts(face, face.window.width() + face.window.height());
    });
    if (finisher_.denoises()) denoise_faces(finisher_, shelves, faces);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::array<Rgb, 4> corners = corners_of(faces[i]);
      for (std::size_t k = 0; k < cage_.corners && is_open[i]; ++k)
        around_vertices_[cage_.of(ids[i])[k]].add(corners[k]);
      if (!is_open[i]) enclosed_.emplace_back(ids[i], length(corners[0] + corners[1] + corners[2]) / 3);
    }
    tbb::parallel_for(std::size_t{0}, ids.size(), [&](std::size_t i) { set(ids[i], std::move(faces[i])); });
  }

  /// Ptex's filter reaches across edges, so a face under a wall must not be black beside one that is lit.
  void fill_the_rest() {
    for (std::uint32_t id = 0; id < layout_.faces.size(); ++id)
      if (layout_.faces[id].texels.width() == 0) set(id, {.window = {0, 0, 1, 1}, .rgba = std::vector<float>(4)});
    for (const auto& [id, brightness] : enclosed_) {
      Mean all;
      for (const std::uint32_t vertex : cage_.of(id))
        if (around_vertices_[vertex].count > 0) all.add(around_vertices_[vertex].value());
      if (all.count == 0 || brightness > 0.25f * length(all.value()) || finisher_.options().padding == 0) continue;
      const Rgb color = all.value();
      set(id, {.window = {0, 0, 1, 1}, .rgba = {color.x, color.y, color.z, 1}});
    }
  }

 private:
  struct Mean {
    Rgb sum{0, 0, 0};
    float count = 0;

    void add(const Rgb& color) {
      sum += color;
      ++count;
    }
    Rgb value() const { return sum / count; }
  };

  std::array<Rgb, 4> corners_of(const Picture& face) const {
    const std::size_t right = face.window.width() - 1, last_row = (right + 1) * (face.window.height() - 1);
    const auto at = [&](std::size_t texel) {
      return Rgb{face.rgba[4 * texel], face.rgba[4 * texel + 1], face.rgba[4 * texel + 2]};
    };
    return {at(0), at(right), at(layout_.are_triangles ? last_row : last_row + right), at(last_row)};
  }

  void set(std::uint32_t id, Picture face) {
    finisher_.tidy(face);
    std::vector<float> texels;
    texels.reserve(face.rgba.size());
    for (auto texel = face.rgba.begin(); texel != face.rgba.end(); texel += 4)
      texels.insert(texels.end(), texel, texel + 3);
    const auto log_of = [](int side) { return std::countr_zero(static_cast<unsigned>(side)); };
    file_.set_face(id, log_of(face.window.width()), log_of(face.window.height()), std::as_bytes(std::span(texels)));
  }

  Finisher& finisher_;
  const PtexLayout& layout_;
  FaceCage cage_;
  PtexWriter& file_;
  std::vector<Mean> around_vertices_;                      ///< Of the open faces' corners there.
  std::vector<std::pair<std::uint32_t, float>> enclosed_;  ///< Faces with no open texel, and how bright they are.
};

}  // namespace

void finish_ptex(Finisher& finisher, const PtexLayout& layout, std::optional<PtexWriter>& file) {
  FaceFinisher faces(finisher, layout, file);
  constexpr std::size_t most_faces = 1 << 15;
  const int rows = band_rows(finisher.options(), layout.width);
  for (std::span<const PtexLayout::Shelf> left = layout.shelves; !left.empty();) {
    std::size_t count = 1;
    for (std::size_t held = 0; count < left.size() && held < most_faces && left[count].y1 - left[0].y0 <= rows; ++count)
      held += left[count].faces.size();
    faces.add(left.first(count));
    left = left.subspan(count);
  }
  faces.fill_the_rest();
}

}  // namespace motu
