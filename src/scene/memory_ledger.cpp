#include "scene/memory_ledger.h"

#include <fmt/ranges.h>

#include <utility>

#include "motu/error.h"
#include "motu/memory.h"

namespace motu {
namespace {

double sum_of(const MemoryLedger::Bytes& bytes) { return bytes[0] + bytes[1] + bytes[2] + bytes[3]; }

template <class... Lists>
double bytes_of(const Lists&... lists) {
  return static_cast<double>(((lists.size() * sizeof(lists[0])) + ...));
}

/// Trees are built in scratch memory that grows with the scene only at first; but all the curves of an object are
/// grouped at once.
double scratch_bytes(double scene_bytes, std::size_t most_segments) {
  return std::max(std::min(scene_bytes, 500e6), 105. * static_cast<double>(most_segments));
}

}  // namespace

void MemoryLedger::update(const Drafts& drafts, std::uint32_t place) {
  const DraftObject& object = drafts[place];
  if (place >= objects_.size()) objects_.resize(drafts.size());
  const QuadMesh& mesh = object.geometry;
  const Bytes now{
      bytes_of(mesh.positions, mesh.normals, mesh.uvs, mesh.quads, mesh.later, mesh.shapes, object.face_ids),
      2 * bytes_of(object.curves.bytes), bytes_of(object.quadrics, object.revolutions),
      bytes_of(object.instances, object.extras, object.keys)};
  total_ += sum_of(now) - sum_of(std::exchange(objects_[place], now));
  most_segments_ = std::max(most_segments_, object.curves.size());
  if (total_ + scratch_bytes(total_, most_segments_) > limit_) refuse(drafts);
}

void MemoryLedger::refuse(const Drafts& drafts) const {
  using Share = std::pair<double, std::string>;
  const auto largest_of = [](std::vector<Share> shares) {
    const auto end = shares.begin() + std::min<std::ptrdiff_t>(std::ssize(shares), 5);
    std::ranges::partial_sort(shares, end, std::greater());
    std::vector<std::string> words;
    for (const auto& [bytes, name] : std::span(shares.begin(), end)) {
      if (bytes > 0) words.push_back(name + " " + bytes_text(bytes));
    }
    return fmt::to_string(fmt::join(words, ", "));
  };
  std::vector<Share> kinds{{0, "meshes"}, {0, "curves"}, {0, "spheres and disks"}, {0, "instances"}}, objects;
  for (std::size_t id = 0; id < objects_.size(); ++id) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind].first += objects_[id][kind];
    objects.emplace_back(sum_of(objects_[id]), id == 0 ? "the world itself" : '"' + drafts[id].name + '"');
  }
  throw Error(
      "the scene does not fit in the {} of memory that are free. So far it holds {}. The largest objects are {}. "
      "Leave some of it out (--only, --exclude), or import it into a shared cache on a larger machine",
      bytes_text(limit_), largest_of(kinds), largest_of(objects));
}

}  // namespace motu
