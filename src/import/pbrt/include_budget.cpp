#include "import/pbrt/include_budget.h"

#include <algorithm>

#include "import/pbrt/forecast.h"

namespace motu::pbrt {
namespace {

// Scenes that repeat less than this are not surveyed.
constexpr std::uint64_t harmless_repeats = 1000, harmless_bytes_again = 32 << 20;

}  // namespace

void IncludeBudget::include(const Location& where, const std::string& file) {
  ++includes_;
  if (const auto known = lengths_.find(file); known != lengths_.end()) {
    ++repeats_;
    bytes_again_ += known->second;
  }
  Cost least{static_cast<double>(includes_), static_cast<double>(bytes_again_)};
  if (repeats_ > harmless_repeats || bytes_again_ > harmless_bytes_again) {
    // The head of the top file may not lead here.
    for (const std::string& root : {scene_.native(), where.file}) {
      const Cost cost = survey(root, 0);
      least = {std::max(least.includes, cost.includes), std::max(least.bytes, cost.bytes - surveyed_bytes_)};
    }
  }
  if (least.includes > max_includes)
    throw Error(where, "files are included too often, {:.6g} times or more; expected at most {} times in all",
                least.includes, max_includes);
  if (least.bytes > max_bytes_again)
    throw Error(where, "files that are included again come to {:.6g} GiB or more; expected at most {} GiB",
                least.bytes / (1 << 30), max_bytes_again >> 30);
}

IncludeBudget::Cost IncludeBudget::survey(const std::string& file, int depth) {
  if (depth > max_depth) return {};
  // In a cycle, a file that is being surveyed costs what it has so far. The reader reports that.
  const auto [entry, is_new] = surveyed_.try_emplace(file);
  Cost& cost = entry->second;
  if (!is_new) return cost;
  std::error_code missing;
  const std::uint64_t size = lengths_.contains(file) ? lengths_.at(file) : std::filesystem::file_size(file, missing);
  if (missing) return cost;
  cost.bytes = static_cast<double>(size);
  surveyed_bytes_ += cost.bytes;
  read_head(file, 0, [&](const NamedFile& named) {
    if (named.is_mesh) return;
    const Cost below = survey(finder_.find(named.name, InputLog::Use::contents).path, depth + 1);
    cost = {cost.includes + 1 + below.includes, cost.bytes + below.bytes};
  });
  return cost;
}

}  // namespace motu::pbrt
