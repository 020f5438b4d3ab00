// What the ranks say to each other about a picture. docs/frame-buffer.md follows a tile through them.
//
// The sums of a tile's first n samples are the same bits whoever traced them. So no message can do harm by coming late
// or twice: of two copies of a tile, that with more samples is kept.
#pragma once
#include "cluster/frame/layout.h"
#include "cluster/network.h"
#include "cluster/wire.h"
#include "kernels/module.h"
#include "render/sample_buffer.h"

namespace motu {

auto members_of(Is<FilmSums> auto& sums) {
  auto& [window, light, details, dropped_samples] = sums;
  return std::tie(window, light, details, dropped_samples);
}

auto members_of(Is<Layer> auto& layer) { return std::tie(layer.values); }

/// What an owner develops.
auto members_of(Is<Picture> auto& picture) {
  return std::tie(picture.width, picture.height, picture.window, picture.rgba, picture.noisy, picture.layers,
                  picture.metadata);
}

auto members_of(Is<OcioNames> auto& names) {
  auto& [display, view, working_space] = names;
  return std::tie(display, view, working_space);
}

auto members_of(Is<ScreenLook> auto& look) {
  auto& [exposure_stops, ocio] = look;
  return std::tie(exposure_stops, ocio);
}

auto members_of(Is<Finishing> auto& finishing) {
  auto& [layers, denoising, typical_luminance, look, will_be_enlarged] = finishing;
  return std::tie(layers, denoising, typical_luminance, look, will_be_enlarged);
}

namespace cluster {

/// Counts the pictures that the head has begun, from 1.
using ViewId = std::uint64_t;
/// Counts the times that the head has asked for all regions.
using GatherId = std::uint64_t;

struct TileSums {
  int tile = 0;
  FilmSums sums;
  friend auto members_of(Is<TileSums> auto& m) { return std::tie(m.tile, m.sums); }
};

// From the head, to any rank.

/// Comes before all else about a view, and ends the one before.
struct Begin {
  ViewId view = 0;
  std::uint64_t scene_version = 0;
  RenderSettings settings;
  Layout layout;
  friend auto members_of(Is<Begin> auto& m) { return std::tie(m.view, m.scene_version, m.settings, m.layout); }
};

struct End {};

struct TileLease {
  int tile, samples;  ///< What the tile is to have.
  Rank owner;
  bool is_fresh;  ///< It has no samples yet, so there is nothing to fetch.
  bool is_dear;   ///< As many threads as can should share it, a block each.
};
struct Lease {
  std::vector<TileLease> tiles;
  friend auto members_of(Is<Lease> auto& m) { return std::tie(m.tiles); }
};

// To the owner of a region.

struct Address {
  ViewId view = 0;
  int region = 0;
};

/// From the head, with what it has of the region. The messages below wait at an owner until this has come.
struct Adopt {
  Address to;
  std::vector<TileSums> tiles;
  friend auto members_of(Is<Adopt> auto& m) { return std::tie(m.to, m.tiles); }
};

/// From a worker, which gets a `Fetched`.
struct Fetch {
  Address to;
  std::vector<int> tiles;
  friend auto members_of(Is<Fetch> auto& m) { return std::tie(m.to, m.tiles); }
};

/// What it took to trace some tiles.
struct Effort {
  WorkDone work;
  std::vector<std::string> damaged_textures;
  friend auto members_of(Is<Effort> auto& m) { return std::tie(m.work, m.damaged_textures); }
};

/// From a worker, at the end of a tile's lease.
struct Traced {
  Address to;
  TileSums tile;
  float sample_seconds = 0;  ///< What one sample of the tile takes one thread; 0 if nothing was traced.
  Effort effort;
  friend auto members_of(Is<Traced> auto& m) { return std::tie(m.to, m.tile, m.sample_seconds, m.effort); }
};

/// What the head wants of every region.
struct Order {
  GatherId gather = 0;
  std::optional<Finishing> finishing;  ///< With none, a `Backup` and then an empty `Piece`.
  std::vector<Rgb> look_on_head;       ///< See `Looks::fingerprint`.
  friend auto members_of(Is<Order> auto& m) { return std::tie(m.gather, m.finishing, m.look_on_head); }
};
struct Finish {
  Address to;
  Order order;
  std::vector<Rank> owners;  ///< By region, if it is to be denoised.
  friend auto members_of(Is<Finish> auto& m) { return std::tie(m.to, m.order, m.owners); }
};

/// From each owner of a region's surroundings, its own included.
struct Border {
  Address to;
  Order order;
  Picture pixels;
  friend auto members_of(Is<Border> auto& m) { return std::tie(m.to, m.order, m.pixels); }
};

// From an owner.

struct Fetched {
  ViewId view = 0;
  std::vector<TileSums> tiles;
  friend auto members_of(Is<Fetched> auto& m) { return std::tie(m.view, m.tiles); }
};

/// Of one `Traced`.
struct Receipt {
  int tile, samples;  ///< What the owner has now.
  Rank worker;
  float sample_seconds;
  std::uint64_t dropped_samples;
};
/// To the head, as are the rest.
struct Receipts {
  ViewId view = 0;
  std::vector<Receipt> tiles;
  Effort effort;
  friend auto members_of(Is<Receipts> auto& m) { return std::tie(m.view, m.tiles, m.effort); }
};

struct Backup {
  ViewId view = 0;
  std::vector<TileSums> tiles;
  friend auto members_of(Is<Backup> auto& m) { return std::tie(m.view, m.tiles); }
};

/// A finished region.
struct Piece {
  GatherId gather = 0;
  int region = 0;
  Picture picture;  ///< With no pixels if there is a `jpeg`.
  std::string jpeg;
  float typical_luminance = 0;  ///< 0 if the region is black, or was not measured.
  friend auto members_of(Is<Piece> auto& m) {
    return std::tie(m.gather, m.region, m.picture, m.jpeg, m.typical_luminance);
  }
};

/// From every rank, several times a second.
struct Alive {
  int threads = 0;
  bool lags = false;  ///< See `LagMeter`.
};

using FrameMessage =
    std::variant<Begin, End, Lease, Adopt, Fetch, Traced, Finish, Border, Fetched, Receipts, Backup, Piece, Alive>;

/// Sends a message. It never waits, and any thread may call it.
using Post = std::function<void(Rank to, const FrameMessage&)>;

}  // namespace cluster
}  // namespace motu
