#include "checkpoint/merge_input.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "checkpoint/checkpoint_file.h"
#include "motu/error.h"

namespace motu {
namespace {

/// Any other of motu's attributes must agree, so a new setting is compared without being named here.
bool may_differ(const std::string& attribute, const MergeInput& a, const MergeInput& b, const MergeOptions& options) {
  static const std::set<std::string> free{
      "motu/samples_per_pixel", "motu/seed",     "motu/time_limit", "motu/interrupted", "motu/target", "motu/version",
      "motu/light_selection",   "motu/denoiser", "motu/camera",     gap_attribute};
  if (attribute == "motu/scene" || attribute == "motu/edits") {
    // Machines may keep the scene in different folders. Checkpoints have more than its name to go by.
    const auto name = [&](const MergeInput& input) {
      const std::filesystem::path path = std::filesystem::path(input.attribute(attribute)).lexically_normal();
      return (path.has_filename() ? path : path.parent_path()).filename();
    };
    return options.ignore_scene || (a.recipe && b.recipe) || name(a) == name(b);
  }
  return free.contains(attribute) ||
         !(attribute.starts_with("motu/") || attribute.starts_with("worldTo") || attribute == "pixelAspectRatio");
}

std::vector<std::string> picture_differences(const MergeInput& a, const MergeInput& b, const MergeOptions& options) {
  if (a.outline.width != b.outline.width || a.outline.height != b.outline.height)
    return {fmt::format("the size is {}x{} and {}x{}", a.outline.width, a.outline.height, b.outline.width,
                        b.outline.height)};
  std::vector<std::string> phrases;
  Metadata all = a.outline.metadata;
  all.insert(b.outline.metadata.begin(), b.outline.metadata.end());
  for (const auto& [name, value] : all) {
    if (a.attribute(name) == b.attribute(name) || may_differ(name, a, b, options)) continue;
    if (std::holds_alternative<Matrix4f>(value)) {
      phrases.push_back(fmt::format("the camera's {} differs", name));
    } else {
      phrases.push_back(fmt::format("{} is {} and {}{}", name, a.attribute(name), b.attribute(name),
                                    name == "motu/scene" ? " (--ignore-scene allows that)" : ""));
    }
  }
  if (!phrases.empty() || !a.recipe || !b.recipe) return phrases;
  Recipe first = of_whole_picture(*a.recipe), second = of_whole_picture(*b.recipe);
  if (options.ignore_scene) second.scene = first.scene;
  return differences(first, second);
}

bool contains(const PixelBox& outer, const PixelBox& inner) {
  return outer.x0 <= inner.x0 && inner.x0 < inner.x1 && inner.x1 <= outer.x1 && outer.y0 <= inner.y0 &&
         inner.y0 < inner.y1 && inner.y1 <= outer.y1;
}

}  // namespace

MergeInput MergeInput::open(const std::filesystem::path& path) {
  const ExrReader file(path);
  MergeInput input{.path = path, .outline = file.outline(), .is_denoised = file.has_channel("noisy.R")};
  if (std::optional<CheckpointHeader> header = read_checkpoint_header(file)) {
    if (input.outline.metadata.contains("motu/bake"))
      throw Error(Location{path.string()},
                  "this is the checkpoint of a bake, which is not yet padded; expected its map");
    const std::optional<PixelBox> window = window_of(header->recipe);
    if (!window || !contains(input.outline.window, *window))
      throw Error(Location{path.string()}, "this checkpoint is damaged: its crop is not within its pixels");
    input.outline.window = *window;
    input.outline.metadata = picture_metadata(input.outline.metadata);
    input.recipe = std::move(header->recipe);
  }
  std::istringstream seeds(input.attribute("motu/seed"));
  for (std::uint32_t seed = 0; seeds >> seed;) input.seeds.insert(seed);
  if (!(std::istringstream(input.attribute("motu/samples_per_pixel")) >> input.least_samples) ||
      input.least_samples < 0 || input.seeds.empty()) {
    throw Error(Location{path.string()},
                "this file does not say which samples it holds; expected an EXR that motu wrote, with the attributes "
                "motu/seed and motu/samples_per_pixel");
  }
  if (input.least_samples == 0 && !input.recipe)
    throw Error(Location{path.string()}, "this render was interrupted before its first sample; leave it out");
  return input;
}

MergedPicture MergeInput::read() const {
  ExrReader file(path);
  const PixelBox &box = outline.window, stored = file.outline().window;
  if (read_checkpoint_header(file).has_value() != recipe.has_value() || !contains(stored, box) ||
      (!recipe && stored != box) || file.has_channel("noisy.R") != is_denoised)
    throw Error(Location{path.string()}, "this file changed while it was being merged");
  MergedPicture input;
  input.samples.assign(static_cast<std::size_t>(box.width()) * box.height(), least_samples);
  if (!recipe) {
    const ExrChannel samples{samples_channel, false, input.samples.data(), sizeof(std::uint32_t)};
    input.picture = file.read(std::span(&samples, file.has_channel(samples_channel) ? 1 : 0));
    return input;
  }
  CheckpointContents contents = read_checkpoint(file);
  auto count = input.samples.begin();
  for (int y = box.y0; y < box.y1; ++y)
    for (int x = box.x0; x < box.x1; ++x)
      *count++ = contents.sums.samples(static_cast<std::size_t>(y - stored.y0) * stored.width() + (x - stored.x0));
  input.picture = stored == box ? std::move(contents.picture) : cropped(contents.picture, box);
  return input;
}

std::string MergeInput::attribute(const std::string& name) const {
  const auto found = outline.metadata.find(name);
  if (found == outline.metadata.end()) return "none";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->second);
}

std::optional<PixelBox> overlap_of(const MergeInput& a, const MergeInput& b) {
  const PixelBox box = intersection(a.outline.window, b.outline.window);
  return box.width() > 0 && box.height() > 0 ? std::optional(box) : std::nullopt;
}

void require_same_picture(const MergeInput& a, const MergeInput& b, const MergeOptions& options) {
  if (const std::vector<std::string> phrases = picture_differences(a, b, options); !phrases.empty())
    throw Error("{} and {} are not of one picture: {}", a.path.string(), b.path.string(), fmt::join(phrases, "; "));
}

void require_other_samples(const MergeInput& a, const MergeInput& b) {
  const std::optional<PixelBox> box = overlap_of(a, b);
  if (!box) return;
  const auto seed = std::ranges::find_first_of(a.seeds, b.seeds);
  if (seed == a.seeds.end()) return;
  // Crops may overlap, and a merged picture may have a gap where another has pixels.
  const bool has_gaps = a.outline.metadata.contains(gap_attribute) || b.outline.metadata.contains(gap_attribute);
  if (a.seeds == b.seeds && (a.outline.window != b.outline.window || has_gaps)) return;
  throw Error(
      "{} and {} both hold the samples of seed {} in the pixels {},{},{},{}, so merging would gain nothing; "
      "expected renders with different --seed or --crop",
      a.path.string(), b.path.string(), *seed, box->x0, box->y0, box->x1, box->y1);
}

}  // namespace motu
