#include "demo/moana/text.h"

#include <algorithm>
#include <utility>

#include "demo/pbrt/shapes.h"
#include "demo/pbrt/words.h"
#include "demo/release.h"
#include "motu/error.h"

namespace motu::moana_out {
namespace {

using pbrt_out::append;

/// Ends with a comma, which `close_list` replaces.
void append_items(std::string& text, const auto& vector) {
  for (int axis = 0; axis < 3; ++axis) append(text, vector[axis]), text += ',';
}

void close_list(std::string& text) { text.back() = ']'; }

void append_matrix(std::string& text, const Transform& transform) {
  text += '[';
  for (const Vec3d& axis : {transform.linear.x, transform.linear.y, transform.linear.z})
    append_items(text, axis), text += " 0,";
  append_items(text, transform.translation);
  text += " 1]";
}

void append_digits(std::string& text, std::size_t number) {
  char digits[20];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

}  // namespace

void require(bool has, std::string_view feature) {
  if (!has) throw Error("the Moana Island's JSON has no {}", feature);
}

Members& Members::add(std::string_view key, std::string_view value) {
  text_ += fmt::format("{}\n  {:?}: ", text_.empty() ? "" : ",", key);
  for (const char c : value) text_ += c == '\n' ? std::string_view("\n  ") : std::string_view(&c, 1);
  return *this;
}

std::string matrix_text(const Transform& transform) {
  std::string text;
  append_matrix(text, transform);
  return text;
}

std::string color_text(const Rgb& linear) {
  const Vec3d encoded = demo::display_encoded(linear);
  return fmt::format("[{:.10}, {:.10}, {:.10}, 1]", encoded.x, encoded.y, encoded.z);
}

void ObjFile::add(const Mesh& mesh, std::string_view name, std::string_view material) {
  require(demo::is_plain_quads(mesh), "meshes but smooth quads that are Ptex faces in order");
  const std::size_t vertices = mesh.vertex_count(), quads = mesh.indices.size() / 6;

  file_.write("g default\n");
  file_.write_each(2 * vertices, [&](std::string& text, std::size_t i) {
    text += i < vertices ? "v" : "vn";
    append(text, i < vertices ? mesh.positions[i] : mesh.normals[i - vertices]);
    text += '\n';
  });
  file_.print("s 1\ng {}\nusemtl {}\n", name, material);
  file_.write_each(quads, [&](std::string& text, std::size_t quad) {
    text += 'f';
    for (const int corner : {0, 1, 2, 5}) {
      const std::size_t index = vertices_ + mesh.indices[6 * quad + corner] + 1;
      append_digits(text += ' ', index);
      append_digits(text += "//", index);
    }
    text += '\n';
  });
  vertices_ += vertices;
}

Members write_strands(const std::filesystem::path& path, const Curves& curves, Members extension) {
  pbrt_out::check(curves);
  const std::size_t strands = curves.point_counts.size();
  require(curves.basis == Curves::Basis::bspline && curves.widths.size() == 2 * strands && strands > 0,
          "curves but B-splines with a width at each end");
  const bool is_ribbon = curves.form == Curves::Form::ribbon;
  const bool has_widths = !std::ranges::equal(curves.widths.subspan(2), curves.widths.first(2 * strands - 2));
  std::vector<std::size_t> first_points{0};
  for (const std::uint32_t count : curves.point_counts) first_points.push_back(first_points.back() + count);

  OutputFile file(path);
  file.write_each(strands, [&](std::string& text, std::size_t strand) {
    const std::size_t count = curves.point_counts[strand], spare = curves.degree - 1;
    text += strand == 0 ? "[\n[" : ",\n[";
    for (std::size_t i = 0; i < count; ++i) {
      append_items(text += '[', curves.points[first_points[strand] + i]);
      if (has_widths) append(text, curves.widths[2 * strand + (i > 0)]), text += ',';
      if (is_ribbon)
        append_items(text, curves.normals[first_points[strand] - spare * strand + std::min(i, count - spare - 1)]);
      close_list(text);
      text += ',';
    }
    close_list(text);
  });
  file.write("\n]\n");
  file.flush();

  extension.add_number("pinned", false).add_number("likePbrt", curves.like_pbrt);
  extension.add_number("widths", has_widths).add_number("normals", is_ribbon);
  return Members()
      .add_text("type", "curve")
      .add_number("degrees", curves.degree)
      .add_number("widthRoot", curves.widths[0])
      .add_number("widthTip", curves.widths[1])
      .add_number("faceCamera", curves.form != Curves::Form::round)
      .add_object("motu", extension);
}

void write_placements(const std::filesystem::path& path, const Placements& placements) {
  OutputFile file(path);
  const char* before = "{";
  for (const auto& [model, transforms] : placements) {
    file.print("{}\n  {:?}: {{", std::exchange(before, ","), model);
    file.write_each(transforms.size(), [&list = transforms](std::string& text, std::size_t i) {
      append_digits(text += i == 0 ? "\n    \"xg_" : ",\n    \"xg_", i);
      append_matrix(text += "\": ", list[i]);
    });
    file.write("\n  }");
  }
  file.write("\n}\n");
  file.flush();
}

}  // namespace motu::moana_out
