#include "scene/stand_ins/leaf_reader.h"

#include <numbers>

#include "packed/hit.h"
#include "scene/written_instance.h"

namespace motu::stand_in {
namespace {

using Role = Piece::Role;

/// A leaf or a blade has fewer, and simplifying would only shrink it.
constexpr std::uint32_t least_solid_triangles = 200;

bool must_stay(const Shape& shape) {
  return shape.emitter >= 0 || shape.hollow || shape.parts_media() || (shape.see_through && shape.alpha_texture < 0);
}

void note_motion(float distance, Role role, Pieces& pieces) {
  if (distance > 0) pieces.motion = role == Role::exact ? INFINITY : std::max(pieces.motion, distance);
}

Piece whole_record(const void* record, const Box& box, Role role) {
  return {.box = box,
          .record = static_cast<const std::byte*>(record),
          .area = box.area() / 3,
          .whole_area = box.area() / 3,
          .role = role};
}

float farthest_move(const QuadLeaf& leaf, const std::byte* object) {
  float farthest = 0;
  for (int key = 1; leaf.deforms && key < leaf.key_count(); ++key)
    for (int i = 0; i < 3 * leaf.vertex_count; ++i)
      farthest = std::max(farthest, std::abs(leaf.key_coordinates(object, key)[i] - leaf.coordinates(0)[i]));
  return farthest;
}

Corner corner_of(const QuadLeaf& leaf, const std::byte* object, const Shape& shape, int vertex) {
  Corner corner{leaf.vertex(vertex), shape.has_normals ? leaf.normal(object, 0, vertex) : 0, {0, 0}};
  const auto word = [&](int i) {
    return std::bit_cast<float>(leaf.attribute(object, leaf.first_uv() + 2 * vertex + i));
  };
  if (shape.uvs == Shape::Uvs::stored) corner.uv = {word(0), word(1)};
  return corner;
}

}  // namespace

LeafReader::LeafReader(const std::byte* object, Ref root, const ObjectRoles& roles)
    : object_(object),
      root_(root),
      shapes_(reinterpret_cast<const Shape*>(reinterpret_cast<const std::uint32_t*>(object) +
                                             reinterpret_cast<const ObjectHeader*>(object)->shapes)),
      roles_(roles),
      components_(object, root) {}

Piece::Role LeafReader::role() const {
  float area = 0, closed = 0, largest = 0;
  for (const Components::Component& component : components_.all()) {
    area += component.area;
    if (component.is_closed()) closed += component.area;
    largest = std::max(largest, component.area);
  }
  bool is_foliage = largest < area / 8 && closed < area / 2;
  for_each_leaf(object_, root_, [&](Ref ref, const Box&) {
    if (const WrittenInstance written(object_, ref); written.instance)
      is_foliage |= roles_.at(written.instance->object_line) == Role::foliage;
    else if (kind_of(ref) == Kind::tagged)
      is_foliage |= static_cast<RecordTag>(object_[byte_offset(ref)]) == RecordTag::curves;
  });
  return is_foliage ? Role::foliage : Role::compact;
}

std::size_t LeafReader::read(Ref leaf, const Box& box, Pieces& pieces) const {
  if (kind_of(leaf) == Kind::quads) return read_quads(leaf, box, pieces);
  if (const WrittenInstance written(object_, leaf); written.instance) {
    const Role role = roles_.at(written.instance->object_line);
    pieces.list.emplace_back(whole_record(written.instance, box, role)).is_instance = true;
    float way = 0;
    for (const MovingInstance& moving : written.segments) {
      const float turn = length(moving.motion.spin) * max3(box.extent());
      way += length(moving.motion.velocity) + turn + (moving.stretches ? max3(box.extent()) / 4 : 0);
    }
    note_motion(way, role, pieces);
    return std::max(sizeof(Instance), written.segments.size_bytes());
  }
  const std::byte* record = object_ + byte_offset(leaf);
  if (static_cast<RecordTag>(*record) == RecordTag::curves)
    return read_curves(*reinterpret_cast<const CurveLeaf*>(record), pieces);
  const bool is_exact = must_stay(shapes_[reinterpret_cast<const Quadric*>(record)->shape]);
  pieces.list.push_back(whole_record(record, box, is_exact ? Role::exact : Role::compact));
  return sizeof(Quadric);
}

std::size_t LeafReader::read_quads(Ref ref, const Box& box, Pieces& pieces) const {
  Hit hit{.leaf = object_ + byte_offset(ref), .object = object_, .form = Hit::Form::triangle};
  const QuadLeaf& leaf = hit.quads();
  const std::uint32_t* components = components_.of_leaf(ref);
  const float move = farthest_move(leaf, object_);
  for (int quad = 0; quad < leaf.quad_count; ++quad) {
    hit.element = quad;
    const Shape& shape = hit.packed_shape();
    const Components::Component& whole = components_.all()[components[leaf.corner(quad, 0)]];
    Piece piece{.id = std::bit_cast<QuadId>(leaf.attribute(object_, leaf.first_id() + quad)),
                .shape = static_cast<std::uint32_t>(&shape - shapes_),
                .area = quad_area(leaf, quad),
                .whole_area = whole.area,
                .role = must_stay(shape)                           ? Role::exact
                        : whole.triangles >= least_solid_triangles ? Role::solid
                        : whole.is_closed()                        ? Role::compact
                                                                   : Role::foliage,
                .is_half_hidden = whole.is_closed()};
    piece.id.triangle = hit.primitive();
    for (int k = 0; k < 4; ++k) {
      piece.corners[k] = corner_of(leaf, object_, shape, leaf.corners()[quad] >> 4 * k & 15);
      piece.box.grow(to_float4(piece.corners[k].position));
    }
    // Two nodes that each simplified their copy of a sliver would leave a gap. A cut-out's texture would slide.
    piece.keeps_its_edges =
        shape.see_through || max3(max4(box.lower - piece.box.lower, piece.box.upper - box.upper)) > 0;
    // Only one leaf's copy of a sliver may grow. The others count for as long as it stays as it is.
    if (!owns_quad(leaf, quad, box)) piece.growth = 0;
    note_motion(move, piece.role, pieces);
    pieces.list.push_back(piece);
  }
  return leaf.lines() * line_bytes + sizeof(float) * std::max(leaf.attribute_words() - leaf.inside_words(), 0);
}

// Each piece becomes a card at a random turn about its chord, which hides as much on average over all directions.
std::size_t LeafReader::read_curves(const CurveLeaf& leaf, Pieces& pieces) const {
  for (int i = 0; i < leaf.count; ++i) {
    const CurveSegment segment = leaf.segment_of(object_, i);
    const CurveRun& run = segment.run();
    const auto part = static_cast<float>(leaf.row(CurveLeaf::place_row)[i] & 15);
    const auto point = [&](int key, float share) {
      const auto control = [&](int k) { return to_vec3(load4(segment.point(k, key))); };
      return segment.hermite(control, std::identity()).at((part + share) / static_cast<float>(run.parts()));
    };
    const Vec3f from = point(0, 0), to = point(0, 1), chord = to - from;
    const float radius = leaf.style.has(CurveStyle::point_radii)
                             ? (segment.point(1, 0)[3] + segment.point(leaf.style.degree() - 1, 0)[3]) / 2
                             : segment.radius_at((part + 0.5f) / static_cast<float>(run.parts()));
    const float half_width = leaf.style.has_normals() ? radius : radius * std::numbers::pi_v<float> / 2;
    if (!(length(chord) * half_width > 0)) continue;
    const Vec3f along = normalize(chord);
    const Vec3f across = normalize(cross(along, std::abs(along.x) < 0.5f ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0}));
    const float turn = static_cast<float>(leaf.words()[i] * 0x9e3779b9u >> 8) * 0x1p-24f * std::numbers::pi_v<float>;
    const Vec3f side = (across * std::cos(turn) + cross(along, across) * std::sin(turn)) * half_width;

    Piece piece{.corners = {{{from - side}, {to - side}, {to + side}, {from + side}}},
                .id = {std::max(run.strand, 1u) - 1},  // So that both halves name strands, which are Ptex faces.
                .shape = run.shape,
                .area = 2 * half_width * length(chord)};
    piece.whole_area = piece.area;
    for (const Corner& corner : piece.corners) piece.box.grow(to_float4(corner.position));
    // No card can be exact.
    note_motion(must_stay(shapes_[run.shape]) ? INFINITY : length(point(leaf.style.keys - 1, 1) - to), piece.role,
                pieces);
    pieces.list.push_back(piece);
  }
  return leaf.lines * line_bytes;
}

}  // namespace motu::stand_in
