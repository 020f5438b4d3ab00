#include "cli/edits.h"

#include "motu/edit_session.h"

namespace motu::cli {

EditList read_edits(const std::optional<std::filesystem::path>& file) {
  return file ? EditList::read(*file) : EditList();
}

SceneSettings with_edits(const SceneSettings& own, const EditList& edits) {
  SceneSettings settings = edits.with_cameras(own);
  for (const std::filesystem::path& input : edits.inputs()) settings.inputs.push_back(input);
  return settings;
}

void apply_edits(const EditList& edits, LoadedScene& loaded) {
  if (!loaded.scene || edits.size() == 0) return;
  const EditSession session(*loaded.scene, edits);
  session.report_problems(loaded.findings);
  loaded.scene = session.scene();
  if (!loaded.identity) return;
  const std::vector<std::filesystem::path> inputs = edits.inputs();
  add_edits(edits.text(), std::span(inputs).subspan(1), *loaded.identity);  // The first is the edit file.
}

}  // namespace motu::cli
