#include "usd/looks/network_reader.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdShade/shader.h>
#include <pxr/usd/usdShade/utils.h>

#include "usd/looks/assets.h"
#include "usd/looks/translator.h"
#include "usd/values.h"

namespace motu::usd {
namespace {

class NetworkReader {
 public:
  NetworkReader(const UsdShadeMaterial& material, UsdTimeCode time, InputLog& log, MaterialNetworks& result)
      : material_(material), time_(time), log_(log), result_(result) {}

  /// Reads the shader behind `output` and all that it is connected to. False if there is none.
  bool add_terminal(const TfToken& name, const UsdShadeOutput& output, HdMaterialNetwork2& network) {
    if (!output) return false;
    const UsdShadeAttributeVector sources = UsdShadeUtils::GetValueProducingAttributes(output, true);
    if (sources.empty()) return false;
    network.terminals[name] = connection_to(sources.front());
    for (std::vector<UsdPrim> waiting{sources.front().GetPrim()}; !waiting.empty();) {
      const UsdShadeShader shader(waiting.back());
      waiting.pop_back();
      const auto [node, is_new] = network.nodes.try_emplace(shader.GetPath());
      if (!is_new) continue;
      read_shader(shader, node->second, waiting);
      if (name == HdMaterialTerminalTokens->surface) stand_in_for_ptex(node->second);
    }
    return true;
  }

 private:
  static HdMaterialConnection2 connection_to(const UsdAttribute& output) {
    return {output.GetPrimPath(), UsdShadeUtils::GetBaseNameAndType(output.GetName()).first};
  }

  void read_shader(const UsdShadeShader& shader, HdMaterialNode2& node, std::vector<UsdPrim>& upstream) {
    shader.GetShaderId(&node.nodeTypeId);
    for (const UsdShadeInput& input : shader.GetInputs()) {
      const UsdShadeAttributeVector sources = input.GetValueProducingAttributes();
      if (sources.empty()) continue;
      if (const UsdAttribute& source = sources.front(); UsdShadeOutput::IsOutput(source)) {
        node.inputConnections[input.GetBaseName()] = {connection_to(source)};
        upstream.push_back(source.GetPrim());
      } else {
        read_value(source, input.GetBaseName(), node);
      }
    }
  }

  void read_value(const UsdAttribute& attribute, const TfToken& name, HdMaterialNode2& node) {
    VtValue value = located_value(attribute, time_, log_);
    if (value.IsEmpty()) return;
    result_.might_vary = result_.might_vary || attribute.ValueMightBeTimeVarying();
    const bool is_asset = value.IsHolding<SdfAssetPath>();
    node.parameters[name] = std::move(value);
    if (!is_asset && attribute.GetRoleName() != SdfValueRoleNames->Color) return;
    // A colour also inherits a space from the prims above it. A file may hold data, so it does not.
    if (is_asset && !attribute.HasColorSpace()) return;
    if (const TfToken space = attribute.GetColorSpace(); !space.IsEmpty())
      node.parameters[TfToken(SdfPath::JoinIdentifier(SdfFieldKeys->ColorSpace, name))] = space;
  }

  /// On the island, a mesh with no Ptex file shows its material's own `baseColor`, however that is wired.
  void stand_in_for_ptex(HdMaterialNode2& node) {
    const bool is_renderman = node.nodeTypeId == "PxrPtexture";
    if (!is_renderman && node.nodeTypeId != "HwPtexTexture_1") return;
    const TfToken name(is_renderman ? "missingColor" : "fallback");
    const UsdShadeInput color = material_.GetInput(TfToken("baseColor"));
    if (color && !node.parameters.contains(name)) read_value(color.GetAttr(), name, node);
  }

  const UsdShadeMaterial& material_;
  UsdTimeCode time_;
  InputLog& log_;
  MaterialNetworks& result_;
};

}  // namespace

MaterialNetworks read_networks(const UsdShadeMaterial& material, UsdTimeCode time, InputLog& log) {
  MaterialNetworks result;
  NetworkReader reader(material, time, log, result);
  const auto& terminals = *HdMaterialTerminalTokens;
  for (const TfToken& context : material_contexts()) {
    HdMaterialNetwork2 network;
    if (!reader.add_terminal(terminals.surface, material.GetSurfaceOutput(context), network)) continue;
    if (!reader.add_terminal(terminals.displacement, material.GetDisplacementOutput(context), network))
      reader.add_terminal(terminals.displacement, material.GetDisplacementOutput(), network);
    result.networks.push_back(std::move(network));
  }
  // Another renderer's surface cannot be drawn, but it can be named.
  for (const UsdShadeOutput& output :
       result.networks.empty() ? material.GetSurfaceOutputs() : std::vector<UsdShadeOutput>()) {
    HdMaterialNetwork2 network;
    if (reader.add_terminal(terminals.surface, output, network)) result.networks.push_back(std::move(network));
  }
  return result;
}

}  // namespace motu::usd
