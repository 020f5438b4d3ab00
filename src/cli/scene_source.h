// Loading a scene, with messages.
#pragma once
#include <string>

#include "motu/shot.h"

namespace motu::cli {

/// `load_scene`, showing its progress.
LoadedScene load_with_progress(const SceneSource& source, LoadOptions options);
/// Likewise `Shot::load`.
LoadedScene load_with_progress(Shot& shot, LoadOptions options);

/// Waits until the cache has the scene, showing the progress, or until a deferred interrupt. Says so if it could not
/// be kept.
void finish_caching(LoadedScene& loaded);

}  // namespace motu::cli
