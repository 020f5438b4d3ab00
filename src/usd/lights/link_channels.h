#pragma once
#include <pxr/base/tf/token.h>

#include <functional>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/visibility.h"
#include "usd/values.h"

namespace motu::usd {

/// What a light needs of its two link collections.
struct LightLinks {
  LightChannels channels = default_channels;  ///< 0 if it lights nothing.
  LightChannels not_cast_by = 0;

  friend bool operator==(const LightLinks&, const LightLinks&) = default;
};

/// Gives a channel to each set of prims that some light is linked to. A set has any name, such as Hydra's category; the
/// empty one is of all prims. The members of a light link have its channel, and those outside a shadow link have its.
class LinkChannels {
 public:
  /// A set that finds no channel left is reported, and stands for all prims.
  LightLinks link(const TfToken& lit, const TfToken& shadowing, const Location& light, Diagnostics& diagnostics);

  /// `Appearance::lit_by` of a prim. It must be asked again whenever `size` has grown.
  LightChannels lit_by(const std::function<bool(const TfToken& set)>& is_in) const;
  std::size_t size() const { return sets_.size(); }

 private:
  struct Set {
    TfToken name;
    bool of_shadows;
    friend bool operator==(const Set&, const Set&) = default;
  };

  std::vector<Set> sets_;  ///< The first has the channel after the default one.
};

}  // namespace motu::usd
