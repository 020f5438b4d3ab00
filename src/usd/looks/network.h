// Walks a material network from its terminals, so that only what shows is read, and reported.
#pragma once
#include <pxr/imaging/hd/material.h>

#include <map>
#include <set>

#include "usd/looks/color_spaces.h"
#include "usd/looks/signals.h"
#include "usd/looks/texture_files.h"

namespace motu::usd::looks {

/// What a connection carries.
struct Value {
  Signal rgb, alpha = 1;
  bool is_mapped_normal = false;  ///< `rgb` is in tangent space, though MaterialX would have it in the world's.

  /// Channel 3 is alpha.
  Signal channel(int index) const { return index < 3 ? rgb.channel(index) : alpha; }
};
/// Nothing stands for an input's own default: a texture has no file, or a node is not supported.
using Output = std::optional<Value>;

class Shader;

/// The state of translating one network.
class Network {
 public:
  /// The references must outlive it.
  Network(const pxr::HdMaterialNetwork2& source, TextureFiles& texture_files, const PrimvarLookup& primvars)
      : files(texture_files), source_(source), lookup_(primvars) {}

  std::optional<Shader> terminal(const pxr::TfToken& name);
  Output evaluate(const pxr::HdMaterialConnection2& connection);
  /// The shape's colour or number of that name.
  std::optional<Signal> primvar(const pxr::TfToken& name);
  std::vector<pxr::TfToken> primvars_read() const;

  TextureFiles& files;
  TextureGraph graph;
  Diagnostics findings;
  std::vector<std::pair<Location, std::string>> left_out;  ///< Nodes that could not be translated, and why.
  bool is_repeated = false;                                ///< As in `Look`.

 private:
  std::optional<Shader> shader(const pxr::SdfPath& path);

  const pxr::HdMaterialNetwork2& source_;
  const PrimvarLookup& lookup_;
  std::map<std::pair<pxr::SdfPath, pxr::TfToken>, Output> outputs_;
  std::set<pxr::SdfPath> under_way_;
  std::map<pxr::TfToken, std::optional<Signal>> primvars_;
};

/// A node's inputs. One of the wrong type, or that is not finite, is reported and takes its default.
class Shader {
 public:
  Shader(Network& owner, const pxr::SdfPath& path, const pxr::HdMaterialNode2& node)
      : network(owner), path_(path), node_(node) {}

  const std::string& id() const { return node_.nodeTypeId.GetString(); }
  Location where() const { return {path_.GetString()}; }
  void report(Finding kind, const std::string& message) const { network.findings.report(kind, where(), message); }

  bool is_connected(const char* name) const;
  /// What it is connected to gives, or else its own value. A colour's own value is converted to the working space.
  Output input(const char* name, bool is_color = false) const;
  Signal signal(const char* name, const Signal& otherwise) const;
  Signal color(const char* name, const Signal& otherwise) const;
  Signal scalar(const char* name, float otherwise) const { return signal(name, otherwise).channel(0); }
  /// Throws `Untranslatable` if it varies.
  float number(const char* name, float otherwise) const;
  /// Of a token or a string.
  std::string text(const char* name, std::string_view otherwise = {}) const;
  /// The resolved path of an asset; if there is none, the path as it is written.
  std::string file(const char* name) const;
  /// From the input's `colorSpace` metadata.
  std::optional<ColorSpace> color_space(const char* name) const;
  /// Texture coordinates: the uv set "st", unless the input is connected.
  Signal coordinates(const char* name) const;

  Network& network;

 private:
  const pxr::VtValue* parameter(const std::string& name) const;

  const pxr::SdfPath& path_;
  const pxr::HdMaterialNode2& node_;
};

}  // namespace motu::usd::looks
