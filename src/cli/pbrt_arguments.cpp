#include "cli/pbrt_arguments.h"

#include <algorithm>
#include <cctype>

#include "cli/numbers.h"

namespace motu::cli {
namespace {

struct PbrtOption {
  std::string_view name;
  bool has_value, is_kept;
};

constexpr PbrtOption pbrt_options[] = {{"outfile", true, true},
                                       {"nthreads", true, true},
                                       {"cropwindow", true, true},
                                       {"pixelbounds", true, true},
                                       {"pixel", true, true},
                                       {"spp", true, true},
                                       {"seed", true, true},
                                       {"quiet", false, true},
                                       {"quick", false, true},
                                       {"disable-pixel-jitter", false, true},
                                       {"disable-texture-filtering", false, true},
                                       {"force-diffuse", false, true},
                                       {"disable-wavelength-jitter", false, false},
                                       {"display-server", true, false},
                                       {"gpu", false, false},
                                       {"gpu-device", true, false},
                                       {"log-file", true, false},
                                       {"log-level", true, false},
                                       {"log-utilization", false, false},
                                       {"logdir", true, false},
                                       {"logtostderr", false, false},
                                       {"minloglevel", true, false},
                                       {"render-coord-sys", true, false},
                                       {"v", true, false},
                                       {"wavefront", false, false},
                                       {"write-partial-images", false, false}};

/// pbrt-v4 minds no capitals, dashes or underscores in a name.
std::string bare_name(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name)
    if (letter != '-' && letter != '_') letters += static_cast<char>(std::tolower(letter));
  return letters;
}

const PbrtOption* find_pbrt_option(std::string_view word) {
  if (!word.starts_with('-')) return nullptr;
  const auto* found = std::ranges::find(pbrt_options, bare_name(word.substr(0, word.find('='))),
                                        [](const PbrtOption& option) { return bare_name(option.name); });
  return found == std::end(pbrt_options) ? nullptr : found;
}

bool looks_like_scene(std::string_view word) { return word.ends_with(".pbrt") || word.ends_with(".pbrt.gz"); }

/// pbrt-v4's --stats takes no value, and motu's takes a file, which is never the only scene among `words`.
bool names_stats_file(std::string_view word, std::span<const char* const> words) {
  return !word.starts_with('-') && !(looks_like_scene(word) && std::ranges::count_if(words, looks_like_scene) == 1);
}

}  // namespace

RespeltArguments respell_pbrt_arguments(std::span<const char* const> words) {
  RespeltArguments result;
  for (std::size_t next = 0; next < words.size();) {
    const std::string_view word = words[next++];
    if (word == "--") {
      result.words.insert(result.words.end(), words.begin() + static_cast<std::ptrdiff_t>(next) - 1, words.end());
      break;
    }
    const PbrtOption* option = find_pbrt_option(word);
    if (word == "--stats" && (next == words.size() || !names_stats_file(words[next], words))) {
      result.dropped.emplace_back("--stats without a file");
    } else if (!option) {
      result.words.emplace_back(word);
    } else {
      std::string value(word.substr(std::min(word.find('='), word.size())));
      if (option->has_value && value.empty() && next < words.size()) value = std::string("=") + words[next++];
      // pbrt-v3's crop window is four words.
      const auto is_number = [](std::string_view text) { return parse_numbers<float>(text).size() == 1; };
      if (option->name == "cropwindow" && !value.empty() && is_number(value.substr(1)))
        for (int i = 0; i < 3 && next < words.size() && is_number(words[next]); ++i) (value += ',') += words[next++];
      const std::string name = "--" + std::string(option->name);
      if (option->is_kept) {
        result.words.push_back(name + value);
      } else {
        result.dropped.push_back(name);
      }
    }
  }
  return result;
}

}  // namespace motu::cli
