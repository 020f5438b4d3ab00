#pragma once
#include "packed/material_records.h"

namespace motu {

/// Reads the finished tables of a GGX `coat`.
void fill_coated_metal(AlbedoTables::CoatedMetal& tables, const AlbedoTables::Coat& coat);

}  // namespace motu
