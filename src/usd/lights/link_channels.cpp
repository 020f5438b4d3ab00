#include "usd/lights/link_channels.h"

#include <algorithm>

namespace motu::usd {
namespace {

constexpr std::size_t max_link_sets = std::numeric_limits<LightChannels>::digits - 1;

LightChannels channel_of_set(std::size_t index) { return default_channels << (index + 1); }

}  // namespace

LightLinks LinkChannels::link(const TfToken& lit, const TfToken& shadowing, const Location& light,
                              Diagnostics& diagnostics) {
  const auto channel = [&](const Set& set, LightChannels for_all) {
    if (set.name.IsEmpty()) return for_all;
    const std::size_t index = std::ranges::find(sets_, set) - sets_.begin();
    if (index == max_link_sets) {
      diagnostics.report(
          Finding::unsupported, light,
          fmt::format("lights are linked to more than {} different collections; this link was ignored", max_link_sets));
      return for_all;
    }
    if (index == sets_.size()) sets_.push_back(set);
    return channel_of_set(index);
  };
  return {channel({lit, false}, default_channels), channel({shadowing, true}, 0)};
}

LightChannels LinkChannels::lit_by(const std::function<bool(const TfToken&)>& is_in) const {
  LightChannels channels = default_channels;
  for (std::size_t i = 0; i < sets_.size(); ++i)
    if (is_in(sets_[i].name) != sets_[i].of_shadows) channels |= channel_of_set(i);
  return channels;
}

}  // namespace motu::usd
