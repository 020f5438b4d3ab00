#pragma once
#include "motu/picture.h"
#include "texture/spill_file.h"

namespace motu {

/// A map's colours in a temporary file. Rows are added from the top, and those that have not been are zero.
class RowStore {
 public:
  RowStore(int width, int height) : width_(width), height_(height) {}

  int width() const { return width_; }
  int height() const { return height_; }

  void append(std::span<const float> rows) {
    file_.write(file_.reserve(rows.size_bytes()), std::as_bytes(rows));
    stored_ += rows.size();
  }

  /// Those from `y0` to before `y1` that the map has.
  Picture rows(int y0, int y1) const {
    Picture part{width_, height_, {0, std::max(y0, 0), width_, std::min(y1, height_)}};
    const std::size_t row = std::size_t{4} * width_, first = row * part.window.y0;
    part.rgba.resize(row * part.window.height());
    const std::size_t count = std::min(part.rgba.size(), std::max(stored_, first) - first);
    file_.read(first * sizeof(float), std::as_writable_bytes(std::span(part.rgba).first(count)));
    return part;
  }

 private:
  int width_, height_;
  SpillFile file_;
  std::size_t stored_ = 0;
};

}  // namespace motu
