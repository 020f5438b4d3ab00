#pragma once
#include "motu/vector.h"

namespace motu {

/// The optical depth of a hair's radius, for concentrations that are plain numbers or lanes (d'Eon et al. 2011).
template <class F>
MOTU_FN Vector3<F> melanin_absorption(F eumelanin, F pheomelanin) {
  return Vector3<F>{0.419f, 0.697f, 1.37f} * eumelanin + Vector3<F>{0.187f, 0.4f, 1.05f} * pheomelanin;
}

}  // namespace motu
