#include "import/ply/ply.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "import/scanner.h"
#include "refine/polygon.h"

namespace motu {
namespace {

constexpr std::size_t max_header_lines = 10'000, max_list_length = 65'535;
/// A header's counts are believed only this far before the data is seen.
constexpr std::size_t max_reserved = 1 << 22;

enum class Format : std::uint8_t { ascii, native, swapped };
enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, f32, f64 };
/// What a property is read for.
enum Role : std::uint8_t { x, y, z, nx, ny, nz, u, v, face_id, corners, ignored, role_count };

struct Property {
  Scalar type;
  std::optional<Scalar> length_type;  ///< Of a list.
  Role role;
  std::string name;
};

struct Element {
  std::string name;
  std::size_t count;
  std::vector<Property> properties;

  bool has(Role role) const { return std::ranges::find(properties, role, &Property::role) != properties.end(); }
  /// And few enough to be read at once.
  bool is_all_floats() const {
    const auto is_float = [](const Property& each) { return each.type == Scalar::f32 && !each.length_type; };
    return 4 * std::ssize(properties) <= max_token_bytes && std::ranges::all_of(properties, is_float);
  }
};

Role role_of(std::string_view element, std::string_view name, bool is_list) {
  if (element == "face" && is_list) return name == "vertex_indices" || name == "vertex_index" ? corners : ignored;
  if (element == "face") return name == "face_indices" ? face_id : ignored;
  constexpr std::pair<std::string_view, Role> vertex_roles[] = {{"x", x},   {"y", y},   {"z", z},
                                                                {"nx", nx}, {"ny", ny}, {"nz", nz}};
  for (const auto& [known, role] : vertex_roles)
    if (element == "vertex" && !is_list && name == known) return role;
  return ignored;
}

/// Of several pairs of names, pbrt takes the first in this order.
void choose_uvs(Element& vertices) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"u", "v"}, {"s", "t"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}};
  const auto scalar_named = [&](std::string_view name) {
    const auto property = std::ranges::find(vertices.properties, name, &Property::name);
    return property == vertices.properties.end() || property->length_type ? nullptr : &*property;
  };
  for (const auto& [u_name, v_name] : spellings) {
    Property *across = scalar_named(u_name), *up = scalar_named(v_name);
    if (!across || !up) continue;
    across->role = u;
    up->role = v;
    return;
  }
}

class PlyReader {
 public:
  PlyReader(const std::filesystem::path& path, bool needs_faces)
      : in_(path), file_{path.string()}, needs_faces_(needs_faces) {}

  TriangleMesh read() && {
    read_header();
    for (const Element& element : elements_) {
      if (format_ == Format::ascii) read_element<Format::ascii>(element);
      if (format_ == Format::native) read_element<Format::native>(element);
      if (format_ == Format::swapped) read_element<Format::swapped>(element);
    }
    if (format_ == Format::ascii && in_.peek() != Scanner::end_of_file) in_.fail("no more data than the header counts");
    triangulate_polygons();
    return std::move(mesh_);
  }

 private:
  /// A face of more than four corners, whose triangles have room at `first_index` and wait for the positions.
  struct Polygon {
    std::size_t first_index;
    std::vector<std::uint32_t> corners;
  };

  Scalar scalar_named(std::string_view name) const {
    constexpr std::string_view names[][2] = {{"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"},
                                             {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
                                             {"float", "float32"}, {"double", "float64"}};
    for (std::size_t i = 0; i < std::size(names); ++i)
      if (name == names[i][0] || name == names[i][1]) return static_cast<Scalar>(i);
    throw Error(in_.location(), "the type is {:?}; expected one such as uchar, int, float or double", name);
  }

  void read_format() {
    if (in_.word() != "ply") throw Error(file_, "this is not a PLY file; expected it to start with \"ply\"");
    std::string_view keyword = in_.word();
    for (; keyword == "comment" || keyword == "obj_info"; keyword = in_.word()) in_.rest_of_line();
    const std::string_view name = keyword == "format" ? in_.word() : keyword;
    const bool little = name == "binary_little_endian";
    if (name != "ascii" && !little && name != "binary_big_endian")
      throw Error(in_.location(), "the format is {:?}; expected ascii, binary_little_endian or binary_big_endian",
                  name);
    if (name != "ascii")
      format_ = little == (std::endian::native == std::endian::little) ? Format::native : Format::swapped;
    in_.rest_of_line();
  }

  void read_header() {
    read_format();
    for (std::string_view keyword = in_.word(); keyword != "end_header"; keyword = in_.word()) {
      if (in_.line() > max_header_lines)
        throw Error(in_.location(), "the header is too long; expected at most {} lines", max_header_lines);
      if (keyword == "element") {
        std::string name(in_.word());
        std::int32_t count = 0;
        if (!in_.accept_number(count)) in_.fail("a count of at most 2147483647");
        if (count < 0) throw Error(in_.location(), "the count is {}; expected 0 or more", count);
        if (find(name)) throw Error(in_.location(), "there is a second element {:?}; expected one", name);
        elements_.push_back({std::move(name), static_cast<std::size_t>(count)});
      } else if (keyword == "property" && !elements_.empty()) {
        const std::string_view type = in_.word();
        Property property{};
        if (type == "list") property.length_type = scalar_named(in_.word());
        property.type = scalar_named(property.length_type ? in_.word() : type);
        property.name = in_.word();
        property.role = role_of(elements_.back().name, property.name, property.length_type.has_value());
        elements_.back().properties.push_back(std::move(property));
      } else if (keyword.empty()) {
        in_.fail("end_header");
      } else if (keyword != "comment" && keyword != "obj_info") {
        throw Error(in_.location(), "found {:?}; expected element, property, comment or end_header", keyword);
      }
      in_.rest_of_line();
    }
    in_.rest_of_line();
    Element *vertices = find("vertex"), *faces = find("face");
    if (!vertices || !vertices->has(x) || !vertices->has(y) || !vertices->has(z))
      throw Error(file_, "there are no positions; expected an element vertex with the properties x, y and z");
    if (needs_faces_ && (!faces || !faces->has(corners)))
      throw Error(file_, "there are no faces; expected an element face with the list vertex_indices");
    vertex_count_ = vertices->count;
    choose_uvs(*vertices);
  }

  Element* find(std::string_view name) {
    const auto element = std::ranges::find(elements_, name, &Element::name);
    return element == elements_.end() ? nullptr : &*element;
  }

  Location here() const {
    return format_ == Format::ascii ? in_.location() : Location{file_.file + ", byte " + std::to_string(in_.offset())};
  }

  template <Format format, class T>
  double read_binary() {
    const char* source = in_.bytes(sizeof(T));
    if (!source) throw Error(here(), "the file ends here; expected as much data as the header counts");
    std::array<char, sizeof(T)> bytes;
    std::memcpy(bytes.data(), source, sizeof(T));
    if constexpr (format == Format::swapped) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  /// A double holds every PLY type exactly.
  template <Format format>
  double read_scalar(Scalar type) {
    if constexpr (format == Format::ascii) {
      double value = 0;
      if (!in_.accept_number(value)) in_.fail("a number");
      return value;
    } else {
      switch (type) {
        case Scalar::i8:
          return read_binary<format, std::int8_t>();
        case Scalar::u8:
          return read_binary<format, std::uint8_t>();
        case Scalar::i16:
          return read_binary<format, std::int16_t>();
        case Scalar::u16:
          return read_binary<format, std::uint16_t>();
        case Scalar::i32:
          return read_binary<format, std::int32_t>();
        case Scalar::u32:
          return read_binary<format, std::uint32_t>();
        case Scalar::f32:
          return read_binary<format, float>();
        default:
          return read_binary<format, double>();
      }
    }
  }

  std::uint32_t whole_below(double value, std::size_t limit, std::string_view what) const {
    if (!(value >= 0 && value < static_cast<double>(limit) && value == static_cast<std::uint32_t>(value)))
      throw Error(here(), "{} is {}; expected a whole number from 0, less than {}", what, value, limit);
    return static_cast<std::uint32_t>(value);
  }

  template <Format format>
  void read_list(const Property& list) {
    const std::uint32_t length =
        whole_below(read_scalar<format>(*list.length_type), max_list_length + 1, "a list's length");
    if (list.role == corners) corners_.resize(length);
    if (format == Format::native && list.role == corners && (list.type == Scalar::i32 || list.type == Scalar::u32) &&
        length > 0 && length <= 4) {
      if (const char* bytes = in_.bytes(std::ptrdiff_t{4} * length)) {
        for (std::size_t i = 0; i < length; ++i) {
          std::int32_t index = 0;
          std::memcpy(&index, bytes + 4 * i, 4);
          corners_[i] = index;
          if (corners_[i] >= vertex_count_)
            whole_below(list.type == Scalar::i32 ? static_cast<double>(index) : corners_[i], vertex_count_,
                        "a vertex index");
        }
        return;
      }
    }
    for (std::uint32_t i = 0; i < length; ++i) {
      const double value = read_scalar<format>(list.type);
      if (list.role == corners) corners_[i] = whole_below(value, vertex_count_, "a vertex index");
    }
  }

  template <Format format>
  void read_element(const Element& element) {
    if (element.properties.empty()) return;
    const bool has_position = element.has(x), has_corners = element.has(corners), has_id = element.has(face_id);
    const bool has_normal = element.has(nx) && element.has(ny) && element.has(nz);
    const bool has_uv = element.has(u) && element.has(v);
    const std::size_t reserved = std::min(element.count, max_reserved);
    if (has_position) mesh_.positions.reserve(reserved);
    if (has_normal) mesh_.normals.reserve(reserved);
    if (has_uv) mesh_.uvs.reserve(reserved);
    if (has_corners) mesh_.indices.reserve(3 * reserved);

    const auto add_vertex = [&](const auto& values) {
      const auto value = [&](Role role) { return static_cast<float>(values[role]); };
      if (has_position) mesh_.positions.push_back({value(x), value(y), value(z)});
      if (has_normal) mesh_.normals.push_back({value(nx), value(ny), value(nz)});
      if (has_uv) mesh_.uvs.push_back({value(u), value(v)});
    };
    std::size_t i = 0;
    if (format == Format::native && has_position && element.is_all_floats()) {
      float floats[role_count] = {};
      for (; i < element.count; ++i) {
        const char* bytes = in_.bytes(4 * std::ssize(element.properties));
        if (!bytes) break;
        for (const Property& property : element.properties) {
          std::memcpy(&floats[property.role], bytes, 4);
          bytes += 4;
        }
        add_vertex(floats);
      }
    }
    double values[role_count] = {};
    for (; i < element.count; ++i) {
      for (const Property& property : element.properties) {
        if (property.length_type)
          read_list<format>(property);
        else
          values[property.role] = read_scalar<format>(property.type);
      }
      add_vertex(values);
      if (has_corners) add_face();
      if (has_id)
        mesh_.face_ids.resize(mesh_.indices.size() / 3, whole_below(values[face_id], UINT32_MAX, "a face id"));
    }
  }

  void add_face() {
    if (corners_.size() == 4) mesh_.quads.push_back(mesh_.indices.size() / 3);
    if (corners_.size() > 4) polygons_.push_back({mesh_.indices.size(), corners_});
    for (std::size_t i = 2; i < corners_.size(); ++i)
      for (const std::uint32_t index : {corners_[0], corners_[i - 1], corners_[i]}) mesh_.indices.push_back(index);
  }

  void triangulate_polygons() try {
    for (Polygon& polygon : polygons_)
      std::ranges::copy(triangulate(mesh_.positions, std::move(polygon.corners)), &mesh_.indices[polygon.first_index]);
  } catch (const Error& error) {
    throw Error(file_, "{}", error.what());
  }

  Scanner in_;
  Location file_;
  bool needs_faces_;
  Format format_ = Format::ascii;
  std::vector<Element> elements_;
  std::size_t vertex_count_ = 0;
  std::vector<std::uint32_t> corners_;
  std::vector<Polygon> polygons_;
  TriangleMesh mesh_;
};

}  // namespace

TriangleMesh read_ply(const std::filesystem::path& path) { return PlyReader(path, true).read(); }
TriangleMesh read_ply_vertices(const std::filesystem::path& path) { return PlyReader(path, false).read(); }

}  // namespace motu
