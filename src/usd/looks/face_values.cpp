#include "usd/looks/face_values.h"

#include <algorithm>
#include <utility>

namespace motu::usd {

FaceValues uniform_face_values(std::span<const int> face_sizes, PtexFaces faces, std::span<const Rgb> values) {
  FaceValues result;
  for (std::size_t i = 0; i < std::min(face_sizes.size(), values.size()); ++i) {
    const int count = faces == PtexFaces::triangles || face_sizes[i] == 4 ? 1 : std::max(face_sizes[i], 0);
    result.values.insert(result.values.end(), count, values[i]);
  }
  return result;
}

FaceValues corner_face_values(std::span<const int> face_sizes, PtexFaces faces,
                              const std::function<Rgb(std::size_t corner)>& value_at) {
  FaceValues result{.at_corners = true};
  const auto add_face = [&](std::initializer_list<Rgb> values) { result.values.insert(result.values.end(), values); };
  std::vector<Rgb> at;
  std::size_t first = 0;
  for (const int size : face_sizes) {
    at.clear();
    for (int i = 0; i < size; ++i) at.push_back(value_at(first++));
    if (size == 4) {
      add_face({at[0], at[1], at[3], at[2]});
    } else if (size == 3 && faces == PtexFaces::triangles) {
      add_face({at[0], at[1], at[2], at[1] + at[2] - at[0]});  // With that, the bilinear blend is linear.
    } else {
      Rgb centre{0, 0, 0};
      for (const Rgb& value : at) centre += value / static_cast<float>(size);
      for (int i = 0; i < size; ++i)
        add_face({at[i], (at[i] + at[(i + 1) % size]) * 0.5f, (at[i] + at[(i + size - 1) % size]) * 0.5f, centre});
    }
  }
  return result;
}

FaceValues strand_face_values(std::span<const int> counts, std::span<const Rgb> values) {
  FaceValues result{.at_corners = true};
  for (const int count : counts) {
    if (std::cmp_greater(count, values.size())) break;
    const Rgb root = count > 0 ? values.front() : Rgb{}, tip = count > 0 ? values[count - 1] : Rgb{};
    result.values.insert(result.values.end(), {root, tip, root, tip});
    values = values.subspan(std::max(count, 0));
  }
  return result;
}

}  // namespace motu::usd
