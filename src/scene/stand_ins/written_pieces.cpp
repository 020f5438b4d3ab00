#include "scene/stand_ins/written_pieces.h"

#include <meshoptimizer.h>

#include "bvh/quad_leaves.h"
#include "bvh/tree.h"
#include "packed/revolution_records.h"
#include "scene/draft.h"

namespace motu::stand_in {
namespace {

Float4 centre_of(const Box& box) { return (box.lower + box.upper) * 0.5f; }

/// The least move that brings `inner` into `outer`, or over its middle along an axis on which it is larger.
Float4 move_into(const Box& outer, const Box& inner) {
  const Float4 up = outer.lower - inner.lower, down = outer.upper - inner.upper;
  return up > down ? (up + down) * 0.5f : max4(up, min4(down, Float4{}));
}

/// A sliver grows wider before it grows longer.
void grow_quad(Piece& piece, const Box& room) {
  Vec3f longest{0, 0, 0};
  for (int k = 0; k < 4; ++k) {
    const Vec3f edge = piece.corners[(k + 1) % 4].position - piece.corners[k].position;
    if (length(edge) > length(longest)) longest = edge;
  }
  const Vec3f centre = to_vec3(centre_of(piece.box)), along = normalize(longest);
  const float longer = std::max(std::sqrt(piece.area * piece.growth) / length(longest), 1.f);
  const float wider = piece.growth / longer;
  piece.box = {};
  for (Corner& corner : piece.corners) {
    const Vec3f from_centre = corner.position - centre;
    corner.position = centre + from_centre * wider + along * (dot(from_centre, along) * (longer - wider));
    piece.box.grow(to_float4(corner.position));
  }
  const Float4 move = move_into(room, piece.box);
  for (Corner& corner : piece.corners) corner.position += to_vec3(move);
  piece.box = {piece.box.lower + move, piece.box.upper + move};
}

/// An instance or a quadric, to be copied with another placement.
struct GrownRecord {
  const Piece& piece;
  Placement placement;
  Box box;

  GrownRecord(const Piece& of, const Box& room)
      : piece(of),
        placement(of.is_instance ? reinterpret_cast<const Instance*>(of.record)->placement : quadric().placement),
        box(of.box) {
    placement.moves = false;
    if (piece.growth <= 1) return;
    const float scale = std::sqrt(piece.growth);
    const Float4 centre = centre_of(box), reach = box.extent() * (0.5f * scale);
    const Float4 moved = centre + move_into(room, {centre - reach, centre + reach});
    const Vec3d from_centre = placement.position() - to_vec3(centre).as<double>();
    placement.coarse = (to_vec3(moved).as<double>() + from_centre * double{scale}).as<float>();
    std::ranges::fill(placement.fine, 0);
    placement.inverse = placement.inverse * (1 / scale);
    box = {moved - reach, moved + reach};
  }

  const Quadric& quadric() const { return *reinterpret_cast<const Quadric*>(piece.record); }
  std::uint8_t lines() const {
    return !piece.is_instance && quadric().is_revolution ? sizeof(RevolutionRecord) / line_bytes : 1;
  }
  void write(std::byte* to) const {
    std::memcpy(to, piece.record, lines() * line_bytes);
    (piece.is_instance ? reinterpret_cast<Instance*>(to)->placement : reinterpret_cast<Quadric*>(to)->placement) =
        placement;
  }
};

/// `corners` has four for each quad.
void weld(std::span<const Corner> corners, QuadMesh& mesh) {
  if (corners.empty()) return;
  std::vector<std::uint32_t> numbers(corners.size());
  const std::size_t count = meshopt_generateVertexRemap(numbers.data(), nullptr, corners.size(), corners.data(),
                                                        corners.size(), sizeof(Corner));
  mesh.positions.resize(count);
  mesh.normals.resize(count);
  mesh.uvs.resize(count);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const std::uint32_t vertex = mesh.quads[i / 4].vertices[i % 4] = numbers[i];
    mesh.positions[vertex] = corners[i].position;
    mesh.normals[vertex] = corners[i].normal;
    mesh.uvs[vertex] = corners[i].uv;
  }
}

}  // namespace

WrittenPieces::WrittenPieces(std::span<const Piece> pieces, const Box& box, const Shape* shapes) {
  QuadMesh mesh;
  std::vector<Corner> corners;
  std::vector<GrownRecord> records;
  std::vector<Item> items;
  Box grown = box;
  for (const Piece& piece : pieces) {
    if (piece.record) {
      const GrownRecord& record = records.emplace_back(piece, box);
      if (piece.growth > 1) grown.grow(record.box);
      items.push_back({to_vec3(record.box.lower), static_cast<std::uint32_t>(records.size() - 1),
                       to_vec3(record.box.upper), piece.is_instance ? Kind::instance : Kind::tagged, record.lines(),
                       RecordTag::quadric});
      continue;
    }
    Piece quad = piece;
    if (piece.growth > 1) {
      grow_quad(quad, box);
      grown.grow(quad.box);
    }
    corners.insert(corners.end(), quad.corners.begin(), quad.corners.end());
    mesh.quads.push_back({{}, quad.id, quad.shape});
  }
  overhang_ = max3(max4(box.lower - grown.lower, grown.upper - box.upper));

  weld(corners, mesh);
  const QuadLeaves leaves(mesh, mesh.quads, 0, shapes);
  leaves.list(items);
  const Tree tree(std::move(items));
  stack_depth_ = tree.stack_depth();
  lines_.resize(tree.lines() + lines_for_words(leaves.outside_words()));
  std::byte* start = lines_[0].bytes;
  const auto first_outside = static_cast<std::uint32_t>(tree.lines() * line_bytes / sizeof(float));
  tree.write(start, 0, [&](const Item& leaf, std::byte* to) {
    leaf.kind == Kind::quads ? leaves.write(leaf.index, to, start, first_outside) : records[leaf.index].write(to);
  });
}

void WrittenPieces::copy_to(std::byte* object, std::uint32_t line) const {
  std::memcpy(object + line * line_bytes, lines_.data(), lines() * line_bytes);
  for_each_leaf(object, make_ref(line, Kind::node), [&](Ref leaf, const Box&) {
    if (kind_of(leaf) == Kind::quads)
      reinterpret_cast<QuadLeaf*>(object + byte_offset(leaf))->outside += line * (line_bytes / sizeof(float));
  });
}

}  // namespace motu::stand_in
