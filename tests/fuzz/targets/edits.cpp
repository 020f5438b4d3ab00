#include <fmt/format.h>

#include "edit_file/yard.h"
#include "fuzz/files.h"
#include "fuzz/samples.h"
#include "fuzz/target.h"

namespace motu::fuzz {
namespace {

void read_edits_input(std::string_view input) {
  static const Scene yard = testing::build_yard();
  static const SceneFolder folder(sample_ppm, "sky.ppm");
  const std::filesystem::path file = folder.path() / "edits.json";
  const EditList edits = EditList::parse(input, file);
  try {
    ensure(EditList::parse(edits.text(), file).text() == edits.text(), "saving changes an edit file");
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("a saved edit file is refused: {}", error.what()));
  }
  // Nothing has been opened so far.
  for (const std::filesystem::path& named : edits.inputs())
    if (named.lexically_normal().parent_path() != folder.path()) return;
  edits.with_cameras({});
  const EditSession session(yard, edits);
  Diagnostics diagnostics;
  session.report_problems(diagnostics);
}

}  // namespace

Target edits_target() {
  const std::string whole = project_files("tests/edit_file", ".json").at("version_1.json");
  Target target{read_edits_input, {whole}, literals_in("src/edit_file")};
  const auto add_seed = [&](std::string_view entry) {
    target.seeds.push_back(fmt::format("{{\"format\": \"motu-edits\", \"version\": 1, \"edits\": [\n{}\n]}}", entry));
  };
  for (std::size_t at = whole.find("{\"target\""); at != std::string::npos; at = whole.find("{\"target\"", at + 1))
    add_seed(whole.substr(at, whole.rfind('}', whole.find('\n', at)) + 1 - at));
  add_seed(R"({"target": {"light": "sky"}, "set": {"file": "sky.ppm"}})");
  add_seed(R"({"target": {"added": "map"}, "add": "image", "set": {"file": "sky.ppm", "uv_scale": [2, 2]}},
{"target": {"material": "clay"}, "set": {"color": {"added": "map"}}})");
  return target;
}

}  // namespace motu::fuzz
