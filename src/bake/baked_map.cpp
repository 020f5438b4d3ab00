#include <strings.h>

#include "bake/finisher.h"
#include "motu/error.h"
#include "motu/image_io.h"

namespace motu {

bool is_ptex_name(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  return strcasecmp(extension.c_str(), ".ptx") == 0 || strcasecmp(extension.c_str(), ".ptex") == 0;
}

Picture BakedMap::picture() const {
  if (!state->image) throw Error("this map is of Ptex faces, which make no picture; expected one of uvs");
  Picture whole = state->image->rows(0, state->image->height());
  whole.metadata = metadata;
  whole.is_diagram = state->mode >= Bake::Mode::occlusion;
  return whole;
}

void BakedMap::write(const std::filesystem::path& path, const ViewTransform& view) const {
  if (is_ptex_name(path) != state->ptex.has_value())
    throw Error(Location{path.string()}, "the map is of {}",
                state->ptex ? "Ptex faces; expected .ptx" : "uvs; expected an image");
  if (state->ptex) return state->ptex->save(path);
  const RowStore& image = *state->image;
  const Picture outline{.width = image.width(),
                        .height = image.height(),
                        .window = {0, 0, image.width(), image.height()},
                        .metadata = metadata,
                        .is_diagram = state->mode >= Bake::Mode::occlusion};
  const bool shifts = state->mode == Bake::Mode::bent_normal && !holds_floats(path);
  const auto rows = [&](int y0, int y1) {
    std::vector<float> rgba = image.rows(y0, y1).rgba;
    for (std::size_t i = 0; shifts && i < rgba.size(); ++i) rgba[i] = (rgba[i] + rgba[i | 3]) / 2;
    return rgba;
  };
  write_picture(path, outline, rows, view);
}

}  // namespace motu
