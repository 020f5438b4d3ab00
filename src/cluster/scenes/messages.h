// What `Topic::scene` carries.
#pragma once
#include "cluster/network.h"
#include "cluster/wire.h"
#include "load/digest.h"

namespace motu::cluster {

/// Counts the scenes and edits that the head announces, from 1.
using Serial = std::uint64_t;

/// An entry file that the head holds, and that the workers fetch.
struct Parcel {
  Serial serial = 0;
  std::uint64_t bytes = 0;
  Digest digest;
  std::optional<Digest> key;  ///< Its place in a cache, if it is worth one.
};

namespace scene_message {

/// From the head to all workers, who take these three in their order.
struct NewScene {
  std::uint64_t version = 0;
  Parcel parcel;
  std::filesystem::path folder;
  Digest textures;  ///< The `fingerprint` of their files.
};
struct NewEdit {
  Serial serial = 0;
  std::uint64_t version = 0, parent = 0;
  std::variant<std::string, Parcel> script;
  std::vector<std::filesystem::path> files;
  Digest textures;
  bool wants_answer = false;
};
struct Forget {
  std::uint64_t version;
};

/// A worker has applied all up to this.
struct Applied {
  Serial serial;
};
/// It is still filling its cache.
struct Storing {};
/// All have applied that, so no parcel up to it will be asked for.
struct Release {
  Serial serial;
};

/// To the head, for the contents of the files of an announcement.
struct AskDigests {
  Serial serial;
};
struct Digests {
  std::vector<std::optional<Digest>> of_files;
};

/// To a rank that shares the asker's pages.
struct AskPath {
  Serial serial;
};
struct Path {
  Serial serial = 0;
  std::filesystem::path path;  ///< Empty until that rank has the parcel.
};

/// To the head.
struct AskRoute {
  Serial serial;
};
struct Route {
  std::vector<Rank> sources;  ///< Each gets the parcel from the next. The last is the head.
};

struct AskPiece {
  Serial serial;
  std::uint64_t offset, bytes;
};
struct Piece {
  Serial serial = 0;
  std::uint64_t offset = 0;
  std::string bytes;
};

auto members_of(Is<NewScene> auto& m) { return std::tie(m.version, m.parcel, m.folder, m.textures); }
auto members_of(Is<NewEdit> auto& m) {
  return std::tie(m.serial, m.version, m.parent, m.script, m.files, m.textures, m.wants_answer);
}
auto members_of(Is<Digests> auto& m) { return std::tie(m.of_files); }
auto members_of(Is<Path> auto& m) { return std::tie(m.serial, m.path); }
auto members_of(Is<Route> auto& m) { return std::tie(m.sources); }
auto members_of(Is<Piece> auto& m) { return std::tie(m.serial, m.offset, m.bytes); }

using Any = std::variant<NewScene, NewEdit, Forget, Applied, Storing, Release, AskDigests, Digests, AskPath, Path,
                         AskRoute, Route, AskPiece, Piece>;

inline void send(Network& network, Rank to, const Any& message) { network.send(to, Topic::scene, pack(message)); }

}  // namespace scene_message
}  // namespace motu::cluster
