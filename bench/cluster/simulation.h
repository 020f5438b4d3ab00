// The head's real code on a simulated clock, against workers, owners and links that only take their time.
#pragma once
#include "motu/picture.h"
#include "motu/settings.h"

namespace motu::bench {

/// Measured.
struct Workload {
  RenderSettings settings;
  Picture picture;                   ///< With one sample, so its JPEG is as large as any.
  std::vector<float> pixel_seconds;  ///< For one sample on one thread.
};

/// Assumed.
struct Machines {
  int nodes = 8, threads = 64;
  double link_bytes_a_second = 1.25e9;  ///< Into each node.
  double hop_seconds = 0.0005;          ///< Until a message is noticed.
  double message_seconds = 1e-5;        ///< Of the head's thread, to send or receive one.
};

struct Use {
  bool moves = true;  ///< Each frame is a new view with one sample; or else a pass of one view.
  bool owners_encode = true;
};

/// For one frame, in the mean.
struct Outcome {
  double frame_seconds = 0, samples = 0;
  double head_seconds = 0, head_bytes = 0, head_messages = 0;
  double busy_share = 0;  ///< Of all threads.
  double unevenness = 0;  ///< The dearest whole tile's cost over the cheapest's.
};

Outcome simulate(const Workload& workload, const Machines& machines, const Use& use);

}  // namespace motu::bench
