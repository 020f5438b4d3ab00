// Work files, in this machine's byte order. They pass between programs of one build.
#pragma once
#include <filesystem>
#include <fstream>

#include "scenes/flat_scene.h"

namespace motu::bench {

/// The file appears whole or not at all.
template <class T>
void write_flat(const std::filesystem::path& path, T& value) {
  const std::filesystem::path partial = path.string() + ".partial";
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(partial, std::ios::binary);
  serialize(value, [&](const char* data, std::size_t size) { file.write(data, std::streamsize(size)); });
  file.close();
  std::filesystem::rename(partial, path);
}

template <class T>
T read_flat(const std::filesystem::path& path) {
  std::ifstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  T value;
  serialize(value, [&](char* data, std::size_t size) { file.read(data, std::streamsize(size)); });
  return value;
}

}  // namespace motu::bench
