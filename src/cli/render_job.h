// From the command to a frame that is loaded and checked.
#pragma once
#include <memory>

#include "cli/options.h"
#include "motu/denoiser.h"
#include "motu/edit_file.h"
#include "motu/shot.h"

namespace motu::cli {

/// Everything that the render of one frame needs.
struct RenderJob {
  RenderCommand command;  ///< With this frame's number in the names of its files, and its outputs settled.
  Diagnostics diagnostics;
  RenderSettings settings;
  LoadedScene loaded;             ///< With no scene if `diagnostics` must stop the render.
  std::vector<Product> products;  ///< Of each output, if the scene named those.
  double load_seconds = 0, denoise_seconds = 0;
};

/// Edits what the job has `loaded`, and notes its findings and the seconds since `started`.
void take_loaded(const EditList& edits, double started, RenderJob& job);

/// What all the frames of a command share.
class RenderSession {
 public:
  /// Checks what it can, so that a wrong name or a missing library does not cost a long load. `command` must outlive
  /// the session.
  explicit RenderSession(const RenderCommand& command);

  /// None if --skip-existing finds the frame's pictures. Its `load_seconds` count from `started`.
  std::optional<RenderJob> load(std::optional<double> frame, double started);

  const ViewTransform& view() const { return view_; }
  Denoiser* denoiser() const { return denoiser_.get(); }  ///< Null unless pictures are denoised.

 private:
  RenderJob plan(const SceneSettings& unedited) const;

  const RenderCommand& command_;
  SceneSource source_;
  Shot shot_{source_};
  EditList edits_;
  ViewTransform view_;
  std::unique_ptr<Denoiser> denoiser_;
  Diagnostics own_findings_;
};

}  // namespace motu::cli
