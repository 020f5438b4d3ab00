// Authoring USD layers, one at a time and with no stage: nothing is composed while the island is written.
#pragma once
#include <pxr/base/vt/array.h>
#include <pxr/usd/sdf/layer.h>
#include <pxr/usd/sdf/schema.h>
#include <pxr/usd/sdf/types.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "motu/transform.h"

namespace motu::usd_out {

/// Throws `Error` unless the written form `has` the feature.
void require(bool has, std::string_view feature);

/// `name`, with an underscore for each character that a prim's name cannot have.
std::string identifier(std::string_view name);

inline pxr::GfVec3f to_usd(const Vec3f& v) { return {v.x, v.y, v.z}; }
pxr::VtVec3fArray to_usd(std::span<const Vec3f> vectors);
pxr::GfMatrix4d to_usd(const Transform& transform);

/// The shot's frames. The shutter is open from each frame to the next.
constexpr int first_frame = 1, last_frame = 2;

/// A prim or variant of a `Layer`, which must outlive it. Files are given from the folder of the island's top layer.
class Prim {
 public:
  const pxr::SdfPath& path() const { return path_; }

  Prim define(const char* type, const std::string& name) const;
  /// A variant of this prim, which need not be selected.
  Prim variant(const std::string& set, const std::string& name) const;

  /// Each arc is weaker than those before it. With no `target`, it leads to the file's default prim.
  const Prim& reference(const std::filesystem::path& file, const pxr::SdfPath& target = {}) const;
  const Prim& payload(const std::filesystem::path& file) const;
  const Prim& select(const std::string& set, const std::string& name) const;
  const Prim& make_instanceable() const;
  const Prim& set_kind(const char* kind) const;

  template <class T>
  const Prim& set(const char* name, const pxr::SdfValueTypeName& type, const T& value,
                  pxr::SdfVariability variability = pxr::SdfVariabilityVarying) const {
    layer_->SetField(declare(name, type, variability), pxr::SdfFieldKeys->Default, pxr::VtValue(value));
    return *this;
  }
  const Prim& set_float(const char* name, double value) const;
  const Prim& set_uniform_token(const char* name, const char* value) const;
  const Prim& set_asset(const char* name, const std::filesystem::path& file) const;
  const Prim& set_interpolation(const char* name, const char* interpolation) const;
  /// Goes from `still` to `blown` during one frame, and back during the next. With an empty `blown` it stays.
  template <class T>
  const Prim& set_in_wind(const char* name, const pxr::SdfValueTypeName& type, const pxr::VtArray<T>& still,
                          const pxr::VtArray<T>& blown) const {
    if (blown.empty()) return set(name, type, still);
    const pxr::SdfPath attribute = declare(name, type, pxr::SdfVariabilityVarying);
    for (int frame = first_frame; frame <= last_frame + 1; ++frame)
      layer_->SetTimeSample(attribute, frame, pxr::VtValue((frame - first_frame) % 2 ? blown : still));
    return *this;
  }
  const Prim& place(const Transform& parent_from_prim) const;

  const Prim& relate(const char* name, const pxr::SdfPathVector& targets) const;
  const Prim& bind(const pxr::SdfPath& material) const;

 private:
  friend class Layer;
  Prim(pxr::SdfLayer* layer, const std::filesystem::path* folder, pxr::SdfPath path)
      : layer_(layer), folder_(folder), path_(std::move(path)) {}

  pxr::SdfPath declare(const char* name, const pxr::SdfValueTypeName& type, pxr::SdfVariability variability) const;
  /// Asset paths are relative to the layer that holds them.
  std::string asset_path(const std::filesystem::path& file) const;

  pxr::SdfLayer* layer_;
  const std::filesystem::path* folder_;
  pxr::SdfPath path_;
};

/// A layer in memory, in metres with y up. It is text if its file ends in .usda, and binary otherwise.
class Layer {
 public:
  /// `file` is given from the folder of the island's top layer. Its default prim is `root()`.
  Layer(std::filesystem::path file, const char* root_type, const std::string& root_name);
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;

  const std::filesystem::path& file() const { return file_; }
  const Prim& root() const { return root_; }
  /// The parent of `root()`.
  Prim top() const { return {get_pointer(layer_), &folder_, pxr::SdfPath::AbsoluteRootPath()}; }
  void set_metadata(const char* name, const pxr::VtValue& value) const;

  /// Throws `Error` if the file cannot be written. It appears whole or not at all.
  void save(const std::filesystem::path& top_folder) const;

 private:
  std::filesystem::path file_, folder_;
  pxr::SdfLayerRefPtr layer_;
  Prim root_;
};

}  // namespace motu::usd_out
