#pragma once
#include <atomic>

#include "cluster/errands.h"
#include "cluster/frame/mosaic.h"
#include "cluster/frame/region_store.h"
#include "motu/denoiser.h"

namespace motu::cluster {

/// Turns an owner's regions into what the head has ordered, on threads of its own: averages them, exchanges borders
/// and denoises, and applies the view transform and encodes. Call it from one thread.
class Finisher {
 public:
  /// Told when the denoiser starts and stops.
  using Hold = std::function<void(ViewId, bool is_held)>;

  /// `regions` must outlive it. `fail` is given what its threads throw.
  Finisher(RegionStore& regions, Post post, Hold hold, const std::function<void(std::exception_ptr)>& fail);
  ~Finisher() { end(); }
  Finisher(const Finisher&) = delete;
  Finisher& operator=(const Finisher&) = delete;

  /// These two drop what is under way.
  void begin(const Begin& view);
  void end();

  void take(Finish finish);
  void take(Border border);

 private:
  /// A region's surroundings, as its borders come in.
  struct Assembly {
    Picture picture;
    std::size_t missing_pixels = 0;
  };

  void develop(const Finish& finish, const Layout& layout);
  void denoise(const Address& address, const Order& order, Picture surroundings, const Layout& layout);
  void hand_in(Piece piece, const Order& order, const Layout& layout);

  RegionStore& regions_;
  Post post_;
  Hold hold_;
  Layout layout_;
  std::atomic<ViewId> view_ = 0;
  std::atomic<GatherId> latest_denoising_ = 0;  ///< The head has given up on those before it.
  std::map<int, Assembly> assemblies_;          ///< Of that, by region.
  Looks looks_;
  std::optional<Denoiser> denoiser_;
  /// The denoiser can stop only between its layers, and must not hold up the first frame of a new view.
  Errands developing_, denoising_;
};

}  // namespace motu::cluster
