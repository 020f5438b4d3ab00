#pragma once
#include <mutex>
#include <optional>

#include "motu/edit_session.h"
#include "motu/viewer.h"
#include "viewer/audience.h"
#include "viewer/edit_saver.h"
#include "viewer/frame_stream.h"
#include "viewer/viewpoint.h"

namespace motu::viewer {

/// What all clients share: the scene, its edits, the view and the selection. It answers their requests one at a time,
/// keeps the renderer on the latest view, and publishes the state. Any thread may call it.
class Session {
 public:
  /// `options` and `audience` must outlive it.
  Session(const ViewerOptions& options, EditFile file, Audience& audience);

  /// The first scene, or one in its place.
  void install(const LoadedScene& loaded);
  /// As `Audience::Host` has them.
  Json answer(const std::string& type, const Json& request);
  void count_watchers(int change);

  /// The present view at its full size, in the format of that name's extension. Throws `Error` if there is none.
  std::string picture(const std::string& name);
  void warn(Finding kind, const std::string& message);

  /// Ends the sending of frames, and any wait for a picture.
  void close() { frames_.close(); }
  /// As `EditSaver::finish`.
  std::optional<EditList> save() { return saver_.finish(); }

 private:
  struct Selected {
    Json target;
    Json picked_facts;  ///< What only the click knew, such as the face.
  };

  // These need the lock.
  Json dispatch(const std::string& type, const Json& request);
  Json edit(const std::function<Json()>& change);
  void set(const Json& request);
  Json pick_at(const Json& request);
  void select(const Json& target, const Json& picked_facts = Json::array());
  Json command() const;
  Json describe_selection();
  Json describe_scene() const;
  Json describe_warnings() const;
  void set_look(float exposure_stops, const std::optional<OcioNames>& transform);
  /// Hands the renderer the view. Only a new one gets a new number.
  void show(bool is_new);

  const ViewerOptions& options_;
  Audience& audience_;
  const EditList first_edits_;

  std::mutex mutex_;
  std::optional<EditSession> edits_;
  std::optional<Viewpoint> viewpoint_;
  std::optional<Selected> selected_;
  DisplayEncoder display_;
  ScreenLook look_;
  int downloads_ = 0;  ///< While there is one, frames must come with their pixels.
  std::uint64_t tag_ = 0, generation_ = 0;
  CacheUse cache_ = CacheUse::off;
  Diagnostics load_findings_, own_findings_, edit_findings_;
  std::vector<std::string> render_warnings_;

  std::mutex watchers_mutex_;
  int watchers_ = 0;

  // Last, since their threads use the rest.
  EditSaver saver_;
  FrameStream frames_;
  ProgressiveRenderer renderer_;
};

}  // namespace motu::viewer
