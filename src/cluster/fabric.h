#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/network.h"

namespace motu::cluster {

/// Moves packets between ranks, in order, and never waits for one of them. Use from one thread at a time.
class Fabric {
 public:
  struct Packet {
    Rank from;
    std::string bytes;
  };
  struct News {
    std::vector<Packet> packets;
    std::vector<Rank> deaths;  ///< A rank may be named again.
    bool has_sent = false;     ///< Some packet has gone.
  };
  struct Load {
    std::size_t packets = 0, bytes = 0;
  };

  Fabric() = default;
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  virtual ~Fabric() = default;

  /// Any thread may call these two.
  virtual Rank rank() const = 0;
  virtual int size() const = 0;

  virtual void start_sending(Rank to, std::string packet) = 0;
  /// What has been started and has not gone.
  virtual Load under_way(Rank to) const = 0;
  /// Packets move only during this call.
  virtual News poll() = 0;

  /// Asks the launcher to continue all ranks that are stopped. Any thread may call it.
  virtual void wake_all() = 0;
  /// The last call. It has the launcher end the `stragglers`, which it would otherwise wait for. If that cannot be
  /// done, or MPI hangs, it aborts the job with `exit_code` and does not return.
  virtual void close(std::span<const Rank> stragglers, int exit_code) = 0;
};

/// Loads the MPI module and starts MPI, which all ranks must do, once.
std::unique_ptr<Fabric> open_mpi_fabric();

}  // namespace motu::cluster

/// All that the module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] motu::cluster::Fabric* motu_mpi_fabric();
