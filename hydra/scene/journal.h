// Hydra's sync only notes what has changed. The prims are read when a render pass runs, since only that knows the
// camera's shutter and the render tags.
#pragma once
#include <pxr/imaging/hd/renderDelegate.h>

#include <map>
#include <mutex>
#include <utility>

namespace motu::hydra {

using namespace pxr;

struct Note {
  HdSceneDelegate* delegate = nullptr;  ///< Null if the prim is gone.
  HdDirtyBits dirty = 0;
  TfToken type;
  int prim_id = -1;  ///< Of a gprim.
};
using Notes = std::map<SdfPath, Note>;

struct Changes {
  Notes gprims, instancers, materials, lights;
};

/// A prim that is removed and added again, as hosts do for many an edit, leaves one note. Any thread may call it.
class Journal final : public HdRenderParam {
 public:
  void write(Notes Changes::* kind, const SdfPath& path, Note note) {
    const std::lock_guard lock(mutex_);
    Note& kept = (changes_.*kind)[path];
    note.dirty |= kept.dirty;
    kept = std::move(note);
  }

  Changes take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(changes_, {});
  }

 private:
  std::mutex mutex_;
  Changes changes_;
};

}  // namespace motu::hydra
