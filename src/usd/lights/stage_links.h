#pragma once
#include <pxr/usd/usd/collectionAPI.h>
#include <pxr/usd/usd/collectionMembershipQuery.h>

#include <map>
#include <set>

#include "usd/lights/link_channels.h"

namespace motu::usd {

/// The link collections of a stage's lights. Any thread may call the const functions.
class StageLinks {
 public:
  /// Its channels are 0 if its collection leaves out all that can be drawn. The instances around the light can then
  /// share no object.
  LightLinks add(const UsdPrim& light, Diagnostics& diagnostics);
  /// Whether either collection is of less than everything.
  static bool is_linked(const UsdPrim& light);

  bool empty() const { return sets_.empty() && ruled_.empty(); }
  LightChannels lit_by(const SdfPath& path) const;
  bool differ_below(const SdfPath& path) const;

 private:
  LinkChannels channels_;
  std::map<TfToken, UsdCollectionMembershipQuery> sets_;
  std::set<SdfPath> ruled_;  ///< The paths that some set includes or excludes, and the lights within instances.
};

}  // namespace motu::usd
