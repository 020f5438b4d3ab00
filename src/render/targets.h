#pragma once
#include "kernels/module.h"

namespace motu {

/// Throws `Error` if this CPU lacks the target.
void require_support(Target target);

/// Loads the target's module, which stays loaded.
const Kernels& load_kernels(Target target);

}  // namespace motu
