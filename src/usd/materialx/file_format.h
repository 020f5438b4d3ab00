#pragma once

namespace motu::usd {

/// Lets stages refer to .mtlx files, which this build of USD cannot read by itself. USD lists the formats only once, so
/// this must come before the process's first layer.
void register_materialx_format();

}  // namespace motu::usd
