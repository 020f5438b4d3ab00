#pragma once

constexpr int probe_operations = 24, probe_room = 64;

/// Applies every lane operation to the first `count` of `a` and `b`, which lie in -1..1 and have `probe_room` entries.
/// Row i of `results`, again `probe_room` long, gets the results of operation i for the pairs where a > -0.5.
extern "C" [[gnu::visibility("default")]] int probe(const float* a, const float* b, int count, float* results);
