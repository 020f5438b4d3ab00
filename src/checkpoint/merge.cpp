#include "motu/merge.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "checkpoint/merge_input.h"
#include "image/exr.h"
#include "motu/error.h"
#include "motu/image_io.h"
#include "render/fill_pixels.h"

namespace motu {
namespace {

using Inputs = std::span<const MergeInput>;

/// Calls `visit` with each pixel's index in `part` and in `whole`, which holds it.
void each_pixel(const PixelBox& part, const PixelBox& whole, const auto& visit) {
  std::size_t from = 0;
  for (int y = part.y0; y < part.y1; ++y) {
    const std::size_t row = static_cast<std::size_t>(y - whole.y0) * whole.width() + (part.x0 - whole.x0);
    for (int x = 0; x < part.width(); ++x) visit(from++, row + x);
  }
}

PixelBox bounds_of(Inputs inputs) {
  PixelBox all = inputs[0].outline.window;
  for (const MergeInput& input : inputs) {
    const PixelBox& box = input.outline.window;
    all = {std::min(all.x0, box.x0), std::min(all.y0, box.y0), std::max(all.x1, box.x1), std::max(all.y1, box.y1)};
  }
  if (pixel_count(all) > TileSource::max_texels)
    throw Error("the files span {}x{} pixels; expected at most {} in all", all.width(), all.height(),
                TileSource::max_texels);
  return all;
}

/// One of a picture's arrays that are means over samples.
struct Mean {
  std::optional<Aov> aov;  ///< With none, colours.
  bool is_noisy = false;

  std::size_t channels() const { return aov ? channel_count(*aov) : 4; }
  std::vector<float>& in(Picture& picture) const {
    return aov ? picture.layers[*aov].values : is_noisy ? picture.noisy : picture.rgba;
  }
};

/// Gathers the layers that come from one ray through each pixel's centre, and so are the same for every seed.
class UnsampledLayers {
 public:
  explicit UnsampledLayers(const PixelBox& window) : window_(window) {}

  void add(const MergeInput& input, const MergedPicture& part) {
    for (const auto& [aov, layer] : part.picture.layers) {
      if (is_sampled(aov)) continue;
      Gathered& all = gathered(aov);
      const std::size_t channels = channel_count(aov);
      each_pixel(part.picture.window, window_, [&](std::size_t from, std::size_t to) {
        if (part.samples[from] == 0 || all.is_known[to]) return;
        all.is_known[to] = true;
        if (!is_id(aov)) {
          std::copy_n(&layer.values[channels * from], channels, &all.layer.values[channels * to]);
          return;
        }
        const std::uint32_t id = all.layer.ids[to] = layer.ids[from];
        const auto name = layer.names.find(id);
        if (name != layer.names.end() && all.layer.names.insert(*name).first->second != name->second) {
          throw Error(Location{input.path.string()},
                      "its {} {} is \"{}\", and another file's is \"{}\"; expected renders of one scene", name_of(aov),
                      id, name->second, all.layer.names[id]);
        }
      });
    }
  }

  /// Only those that every pixel with samples has.
  void move_to(MergedPicture& merged) {
    for (auto& [aov, all] : layers_) {
      bool is_whole = true;
      for (std::size_t i = 0; i < merged.samples.size(); ++i) is_whole &= all.is_known[i] || merged.samples[i] == 0;
      if (is_whole) merged.picture.layers[aov] = std::move(all.layer);
    }
  }

 private:
  struct Gathered {
    Layer layer;
    std::vector<bool> is_known;
  };

  /// It starts as a miss everywhere.
  Gathered& gathered(Aov aov) {
    Gathered& all = layers_[aov];
    const std::size_t pixels = pixel_count(window_);
    all.is_known.resize(pixels);
    all.layer.ids.resize(is_id(aov) ? pixels : 0);
    all.layer.values.resize(is_id(aov) ? 0 : pixels * channel_count(aov),
                            aov == Aov::depth ? std::numeric_limits<float>::infinity() : 0);
    return all;
  }

  PixelBox window_;
  std::map<Aov, Gathered> layers_;
};

/// Whether as many samples of one pixel must have the same bits in both.
bool renders_same_bits(const MergeInput& a, const MergeInput& b) {
  const auto agree = [&](const char* name) {
    return a.outline.metadata.contains(name) && a.attribute(name) == b.attribute(name);
  };
  return a.seeds.size() == 1 && agree("motu/target") && agree("motu/version") && agree("motu/light_selection") &&
         !a.outline.metadata.contains("motu/interrupted") && !b.outline.metadata.contains("motu/interrupted");
}

class Merging {
 public:
  /// `inputs` are sorted by their seeds, and must outlive this.
  Merging(Inputs inputs, bool keeps_denoised) : inputs_(inputs), keeps_denoised_(keeps_denoised) {
    if (keeps_denoised) means_.push_back({.is_noisy = true});
    for (const auto& [aov, layer] : inputs[0].outline.layers) {
      const auto has_it = [&](const MergeInput& input) { return input.outline.layers.contains(aov); };
      if (is_sampled(aov) && std::ranges::all_of(inputs, has_it)) means_.push_back({aov});
    }
  }

  MergedPicture run() {
    const Picture& first = inputs_[0].outline;
    MergedPicture merged{
        {.width = first.width, .height = first.height, .window = window_, .is_diagram = first.is_diagram},
        std::vector<std::uint32_t>(pixel_count(window_))};
    // In double, a pixel that one seed alone has keeps its bits. Only -0 + x is x for every x.
    std::vector<std::vector<double>> sums;
    sums.reserve(means_.size());
    for (const Mean& mean : means_) sums.emplace_back(mean.channels() * pixel_count(window_), -0.);
    for (Inputs rest = inputs_; !rest.empty();) {
      const std::size_t count = std::ranges::count(rest, rest[0].seeds, &MergeInput::seeds);
      add(mosaic_of(rest.first(count)), sums, merged.samples);
      rest = rest.subspan(count);
    }
    for (std::size_t m = 0; m < means_.size(); ++m) {
      std::vector<float>& values = means_[m].in(merged.picture);
      values.resize(sums[m].size());
      for (std::size_t i = 0; i < values.size(); ++i)
        if (const double weight = merged.samples[i / means_[m].channels()]; weight > 0)
          values[i] = static_cast<float>(sums[m][i] / weight);
    }
    unsampled_.move_to(merged);
    return merged;
  }

 private:
  /// Of files with one seed, whose samples are the same as far as they go: each pixel is that with the most.
  MergedPicture mosaic_of(Inputs inputs) {
    const PixelBox box = bounds_of(inputs);
    MergedPicture mosaic{{.window = box}, std::vector<std::uint32_t>(pixel_count(box))};
    for (const Mean& mean : means_) mean.in(mosaic.picture).resize(mean.channels() * pixel_count(box));
    std::vector<std::uint32_t> sources(pixel_count(box));
    const Mean raw{.is_noisy = keeps_denoised_};

    for (std::uint32_t source = 0; source < inputs.size(); ++source) {
      const MergeInput& input = inputs[source];
      MergedPicture part = input.read();
      if (input.is_denoised && !keeps_denoised_) part.picture.rgba = std::move(part.picture.noisy);
      unsampled_.add(input, part);
      for (const Mean& mean : means_)
        if (mean.in(part.picture).empty())
          throw Error(Location{input.path.string()}, "this file changed while it was being merged");

      each_pixel(part.picture.window, box, [&](std::size_t from, std::size_t to) {
        if (part.samples[from] > mosaic.samples[to]) {
          mosaic.samples[to] = part.samples[from];
          sources[to] = source;
          for (const Mean& mean : means_) {
            std::copy_n(&mean.in(part.picture)[mean.channels() * from], mean.channels(),
                        &mean.in(mosaic.picture)[mean.channels() * to]);
          }
        } else if (part.samples[from] == mosaic.samples[to] && part.samples[from] > 0 &&
                   !std::equal(&raw.in(part.picture)[4 * from], &raw.in(part.picture)[4 * from] + 4,
                               &raw.in(mosaic.picture)[4 * to]) &&
                   renders_same_bits(inputs[sources[to]], input)) {
          throw Error("{} and {} are not of one picture: with the same seed and samples, they differ at pixel {},{}",
                      inputs[sources[to]].path.string(), input.path.string(),
                      box.x0 + static_cast<int>(to % box.width()), box.y0 + static_cast<int>(to / box.width()));
        }
      });
    }
    return mosaic;
  }

  void add(MergedPicture mosaic, std::vector<std::vector<double>>& sums, std::vector<std::uint32_t>& samples) const {
    for (std::size_t m = 0; m < means_.size(); ++m) {
      const std::vector<float>& values = means_[m].in(mosaic.picture);
      const std::size_t channels = means_[m].channels();
      each_pixel(mosaic.picture.window, window_, [&](std::size_t from, std::size_t to) {
        const double weight = mosaic.samples[from];
        for (std::size_t c = 0; c < channels && weight > 0; ++c)
          sums[m][channels * to + c] += weight * values[channels * from + c];
      });
    }
    each_pixel(mosaic.picture.window, window_, [&](std::size_t from, std::size_t to) {
      constexpr std::uint32_t most = std::numeric_limits<int>::max();
      if (mosaic.samples[from] > most - samples[to]) throw Error("a pixel has over {} samples; expected fewer", most);
      samples[to] += mosaic.samples[from];
    });
  }

  Inputs inputs_;
  bool keeps_denoised_;
  PixelBox window_ = bounds_of(inputs_);
  std::vector<Mean> means_{Mean{}};
  UnsampledLayers unsampled_{window_};
};

/// What all the inputs agree on, and the seeds and samples of the result.
void describe(Inputs inputs, MergedPicture& merged) {
  Metadata& metadata = merged.picture.metadata = inputs[0].outline.metadata;
  std::set<std::uint32_t> seeds;
  std::set<Aov> lost_layers;
  for (const MergeInput& input : inputs) {
    for (const char* name : {"motu/target", "motu/version", "motu/light_selection", "motu/camera", "motu/time_limit"})
      if (input.attribute(name) != inputs[0].attribute(name)) metadata.erase(name);
    if (input.outline.metadata.contains("motu/interrupted")) metadata["motu/interrupted"] = 1;
    seeds.insert(input.seeds.begin(), input.seeds.end());
    for (const auto& [aov, layer] : input.outline.layers)
      if (!merged.picture.layers.contains(aov) && lost_layers.insert(aov).second)
        merged.notes.push_back(fmt::format("the layer {} is left out, since some files lack it", name_of(aov)));
  }
  metadata["motu/seed"] = fmt::to_string(fmt::join(seeds, " "));
  if (merged.picture.noisy.empty()) metadata.erase("motu/denoiser");

  std::uint32_t least = 0;
  for (const std::uint32_t count : merged.samples)
    if (count > 0) least = least == 0 ? count : std::min(least, count);
  metadata["motu/samples_per_pixel"] = static_cast<int>(least);
  metadata.erase(gap_attribute);
  const PixelBox& box = merged.picture.window;
  if (const auto gaps = std::ranges::count(merged.samples, 0u); gaps > 0) {
    metadata[gap_attribute] = static_cast<int>(gaps);
    const auto first = static_cast<int>(std::ranges::find(merged.samples, 0u) - merged.samples.begin());
    merged.notes.push_back(fmt::format("no file has {} of the pixels, the first at {},{}; they are black, with alpha 0",
                                       gaps, box.x0 + first % box.width(), box.y0 + first / box.width()));
  }
  if (box.x0 > 0 || box.y0 > 0 || box.x1 < merged.picture.width || box.y1 < merged.picture.height)
    merged.notes.push_back(
        fmt::format("the files reach only over the pixels {},{},{},{} of {}x{}, so the result is a crop", box.x0,
                    box.y0, box.x1, box.y1, merged.picture.width, merged.picture.height));
  if (std::ranges::max(merged.samples) == std::ranges::min(merged.samples)) merged.samples.clear();
}

}  // namespace

MergedPicture merge_renders(std::span<const std::filesystem::path> files, const MergeOptions& options) {
  if (files.empty()) throw Error("there are no files to merge");
  std::vector<MergeInput> inputs;
  inputs.reserve(files.size());
  std::optional<std::size_t> first_checkpoint;
  bool averages = false, repeats = false;
  for (const std::filesystem::path& file : files) {
    MergeInput input = MergeInput::open(file);
    if (!inputs.empty()) require_same_picture(inputs[0], input, options);
    if (input.recipe && first_checkpoint) {
      require_same_picture(inputs[*first_checkpoint], input, options);
      input.recipe->scene.files.clear();  // They may be many.
    } else if (input.recipe) {
      first_checkpoint = inputs.size();
    }
    for (const MergeInput& other : inputs) {
      if (!overlap_of(other, input)) continue;
      require_other_samples(other, input);
      (other.seeds == input.seeds ? repeats : averages) = true;
    }
    inputs.push_back(std::move(input));
  }
  std::ranges::sort(inputs, {}, [](const MergeInput& input) {
    const PixelBox& box = input.outline.window;
    return std::tie(input.seeds, box.y0, box.x0, box.y1, box.x1, input.path);
  });

  // A mean of denoised pictures keeps the blur of each, where their raw samples together would need less.
  const auto denoised = std::ranges::count(inputs, true, &MergeInput::is_denoised);
  const bool keeps_denoised = denoised == std::ssize(inputs) && !averages && !options.raw;
  MergedPicture merged = Merging(inputs, keeps_denoised).run();
  if (repeats)
    merged.notes.emplace_back("where files of one seed overlap, each pixel is from the one with the most samples");
  if (keeps_denoised) {
    merged.notes.emplace_back(
        "the files are denoised and none is averaged with another, so the result is denoised too");
  } else if (denoised > 0 && !options.raw) {
    merged.notes.push_back(
        fmt::format("{}, so the raw colours in noisy.* are merged, and the result is not denoised",
                    averages ? "denoised pictures are not averaged" : "only some files are denoised"));
  }
  describe(inputs, merged);
  return merged;
}

void write_merged(const std::filesystem::path& path, const MergedPicture& merged, const ViewTransform& view) {
  if (merged.samples.empty() || !holds_layers(path)) return write_picture(path, merged.picture, view);
  const ExrChannel samples{samples_channel, false, merged.samples.data(), sizeof(std::uint32_t)};
  write_file(path, [&](const WriteAt& write) { write_exr(merged.picture, {&samples, 1}, ExrPacking::zip, write); });
}

}  // namespace motu
