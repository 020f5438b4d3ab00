// Follows the MaterialX 1.38 specification. No library of node definitions is read, so a shader's id is made of its
// category and types, as the standard libraries' are.
#include "usd/materialx/document.h"

#include <pugixml.hpp>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/usd/sdf/attributeSpec.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/sdf/schema.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "motu/error.h"

namespace motu::usd {
namespace {

using namespace pxr;
using Element = pugi::xml_node;

/// Those that motu reads. A layer may set them on the material even where the document does not.
const std::map<std::string, const char*> surface_inputs{
    {"standard_surface",
     "base base_color metalness specular specular_color specular_IOR specular_roughness specular_anisotropy "
     "specular_rotation transmission transmission_color transmission_depth subsurface subsurface_color sheen coat "
     "coat_color coat_roughness thin_film_thickness emission emission_color opacity thin_walled normal"},
    {"open_pbr_surface",
     "base_weight base_color base_metalness specular_weight specular_color specular_ior specular_roughness "
     "specular_roughness_anisotropy transmission_weight transmission_color transmission_depth subsurface_weight "
     "subsurface_color fuzz_weight coat_weight coat_color coat_roughness thin_film_weight emission_luminance "
     "emission_color geometry_opacity geometry_thin_walled geometry_normal"},
    {"UsdPreviewSurface",
     "diffuseColor emissiveColor useSpecularWorkflow specularColor metallic roughness clearcoat clearcoatRoughness "
     "opacity opacityMode opacityThreshold ior normal displacement"}};

std::string attribute_of(const Element& element, const char* name) { return element.attribute(name).value(); }
std::string prim_name(const Element& element) { return TfMakeValidIdentifier(attribute_of(element, "name")); }

/// From the nearest element that has it.
std::string inherited_attribute(Element element, const char* name) {
  while (element && !element.attribute(name)) element = element.parent();
  return attribute_of(element, name);
}

SdfValueTypeName usd_type(const std::string& type) {
  const auto& names = *SdfValueTypeNames;
  static const std::map<std::string, SdfValueTypeName> types{
      {"boolean", names.Bool},   {"integer", names.Int},    {"float", names.Float},    {"vector2", names.Float2},
      {"vector3", names.Float3}, {"vector4", names.Float4}, {"color3", names.Color3f}, {"color4", names.Color4f},
      {"string", names.String},  {"filename", names.Asset}};
  const auto found = types.find(type);
  return found == types.end() ? names.Token : found->second;
}

std::string shader_id(const Element& node) {
  if (node.attribute("nodedef")) return attribute_of(node, "nodedef");
  const std::string category = node.name(), type = attribute_of(node, "type");
  const std::string first_input = attribute_of(node.child("input"), "type");
  std::string types = type;
  if (category == "convert" || category == "swizzle") types = first_input + "_" + type;
  if (category == "extract") types = attribute_of(node.find_child_by_attribute("name", "in"), "type");
  if (category.starts_with("separate")) types = first_input;
  if (category == "displacement") types = attribute_of(node.find_child_by_attribute("name", "displacement"), "type");
  if (category == "combine2" && type != "vector2")
    types += type == "color4" ? "CF" : first_input == "vector2" ? "VV" : "VF";
  return fmt::format("ND_{}_{}", category, types);
}

class MaterialXReader {
 public:
  MaterialXReader(std::string_view text, const std::string& file) : text_(text), file_(file) {
    const pugi::xml_parse_result result = document_.load_buffer(text.data(), text.size());
    if (!result) throw Error(place(result.offset), "{}; expected XML", result.description());
    if (!root()) throw Error(Location{file}, "there is no <materialx> element; expected a MaterialX document");
    if (const Element old = root().child("material"); old.child("shaderref"))
      throw Error(place(old), "a <material> with a <shaderref>; expected MaterialX 1.38 or later");
  }

  SdfLayerRefPtr translate() {
    const SdfPrimSpecHandle top = SdfPrimSpec::New(layer_, "MaterialX", SdfSpecifierDef);
    const SdfPrimSpecHandle materials = SdfPrimSpec::New(top, "Materials", SdfSpecifierDef);
    layer_->SetDefaultPrim(top->GetNameToken());
    for (const Element& include : root().children("xi:include"))
      layer_->InsertSubLayerPath(file_name(include, attribute_of(include, "href")));
    for (const Element& material : root().children("surfacematerial")) add_material(materials, material);
    return layer_;
  }

 private:
  Element root() const { return document_.child("materialx"); }
  Location place(const Element& element) const { return place(element.offset_debug()); }
  Location place(std::ptrdiff_t offset) const {
    return {file_, static_cast<std::uint64_t>(1 + std::ranges::count(text_.substr(0, offset), '\n'))};
  }

  /// USD takes a name that it cannot hold for a mistake of the program, and says nothing of where it is.
  std::string file_name(const Element& element, const std::string& name) const {
    const TfErrorMark complaints;
    const bool is_valid = !SdfAssetPath(name).GetAssetPath().empty();
    complaints.Clear();
    if (!is_valid)
      throw Error(place(element), "a file's name is {:?}; expected UTF-8, without control characters", name);
    return name;
  }

  SdfPrimSpecHandle define(const SdfPrimSpecHandle& parent, const std::string& name, const char* type,
                           const Element& element) const {
    if (layer_->HasSpec(parent->GetPath().AppendChild(TfToken(name))))
      throw Error(place(element), "the name \"{}\" is taken; expected one for each element", name);
    return SdfPrimSpec::New(parent, name, SdfSpecifierDef, type);
  }

  static SdfAttributeSpecHandle port_on(const SdfPrimSpecHandle& prim, const std::string& name,
                                        const std::string& type) {
    const SdfAttributeSpecHandle known = prim->GetAttributeAtPath(prim->GetPath().AppendProperty(TfToken(name)));
    return known ? known : SdfAttributeSpec::New(prim, name, usd_type(type));
  }

  static void connect(const SdfAttributeSpecHandle& port, const SdfPath& source) {
    port->GetConnectionPathList().GetExplicitItems() = SdfPathVector{source};
  }

  /// Each material gets its own copy of what it uses, since a reference often takes only /MaterialX/Materials.
  void add_material(const SdfPrimSpecHandle& materials, const Element& material) {
    material_ = define(materials, prim_name(material), "Material", material);
    prims_.clear();
    surface_ = root().find_child_by_attribute(
        "name", material.find_child_by_attribute("name", "surfaceshader").attribute("nodename").value());
    for (const std::string terminal : {"surface", "displacement"}) {
      const Element input = material.find_child_by_attribute("name", (terminal + "shader").c_str());
      if (const SdfPath source = source_of(input); !source.IsEmpty())
        connect(port_on(material_, "outputs:mtlx:" + terminal, "token"), source);
    }
    while (!unwired_.empty()) {
      const Element element = unwired_.back();
      unwired_.pop_back();
      wire(element);
    }
  }

  /// Of a node or a node graph. It is wired later, so that a long chain takes no stack.
  SdfPrimSpecHandle prim_of(const Element& element) {
    if (const auto known = prims_.find(element); known != prims_.end()) return known->second;
    const bool is_graph = std::string_view(element.name()) == "nodegraph";
    const SdfPrimSpecHandle parent = element.parent() == root() ? material_ : prim_of(element.parent());
    const std::string id = shader_id(element),
                      name = element == surface_ ? TfMakeValidIdentifier(id) : prim_name(element);
    const SdfPrimSpecHandle prim = define(parent, name, is_graph ? "NodeGraph" : "Shader", element);
    if (!is_graph) set_id(prim, id);
    unwired_.push_back(element);
    return prims_[element] = prim;
  }

  static void set_id(const SdfPrimSpecHandle& shader, const std::string& id) {
    SdfAttributeSpec::New(shader, "info:id", SdfValueTypeNames->Token, SdfVariabilityUniform)
        ->SetDefaultValue(VtValue(TfToken(id)));
  }

  /// The port or node whose name `port` gives in `attribute`: one in the same graph, or else in the document.
  Element named_by(const Element& port, const char* attribute, bool is_port) const {
    const std::string name = attribute_of(port, attribute);
    const Element scope = std::string_view(port.name()) == "output" ? port.parent() : port.parent().parent();
    for (const Element& within : {scope, root()})
      for (const Element& child : within.children()) {
        const std::string_view kind = child.name();
        if (child.attribute("name").value() == name && is_port == (kind == "input" || kind == "output")) return child;
      }
    throw Error(place(port), "\"{}\" is \"{}\"; expected the name of one in this document", attribute, name);
  }

  /// The attribute that `port` is connected to, if any.
  SdfPath source_of(Element port) {
    const std::string type = attribute_of(port, "type");
    const auto names = [&](const char* attribute) { return !attribute_of(port, attribute).empty(); };
    if (names("output") && !names("nodename") && !names("nodegraph")) port = named_by(port, "output", true);
    if (names("interfacename")) {
      const Element input = named_by(port, "interfacename", true);
      const bool is_of_document = input.parent() == root();
      const SdfAttributeSpecHandle source = port_on(is_of_document ? material_ : prim_of(input.parent()),
                                                    "inputs:" + prim_name(input), attribute_of(input, "type"));
      if (is_of_document) set_value(source, input);
      return source->GetPath();
    }
    if (!names("nodename") && !names("nodegraph")) return {};
    const Element source = named_by(port, names("nodename") ? "nodename" : "nodegraph", false);
    const Element only_output = source.child("output");
    const std::string output = names("output") ? TfMakeValidIdentifier(attribute_of(port, "output"))
                               : only_output   ? prim_name(only_output)
                                               : "out";
    return port_on(prim_of(source), "outputs:" + output, type)->GetPath();
  }

  /// Puts a node between `source` and a port that takes only some of its `channels`.
  SdfPath swizzled(const SdfPath& source, const Element& port, const SdfPrimSpecHandle& owner) const {
    const std::string type = attribute_of(port, "type");
    const SdfPrimSpecHandle node =
        define(material_, fmt::format("{}_channels{}", owner->GetName(), port.offset_debug()), "Shader", port);
    set_id(node, "ND_swizzle_vector4_" + type);
    connect(port_on(node, "inputs:in", "vector4"), source);
    port_on(node, "inputs:channels", "string")->SetDefaultValue(VtValue(attribute_of(port, "channels")));
    return port_on(node, "outputs:out", type)->GetPath();
  }

  void wire(const Element& element) {
    const SdfPrimSpecHandle prim = prims_.at(element);
    for (const Element& port : element.children()) {
      const std::string kind = port.name(), type = attribute_of(port, "type");
      if (kind != "input" && kind != "parameter" && kind != "output") continue;
      const std::string name = (kind == "output" ? "outputs:" : "inputs:") + prim_name(port);
      const SdfAttributeSpecHandle own = port_on(prim, name, type);
      if (const SdfPath source = source_of(port); !source.IsEmpty()) {
        connect(own, attribute_of(port, "channels").empty() ? source : swizzled(source, port, prim));
      } else if (element == surface_) {
        const SdfAttributeSpecHandle exposed = port_on(material_, name, type);
        set_value(exposed, port);
        connect(own, exposed->GetPath());
      } else {
        set_value(own, port);
      }
    }
    const auto known = surface_inputs.find(element.name());
    if (element != surface_ || known == surface_inputs.end()) return;
    for (const std::string& input : TfStringTokenize(known->second)) {
      const SdfAttributeSpecHandle own = port_on(prim, "inputs:" + input, "float");
      if (!own->HasConnectionPaths()) connect(own, material_->GetPath().AppendProperty(own->GetNameToken()));
    }
  }

  template <class Number, std::size_t Count>
  std::array<Number, Count> numbers_of(const Element& port) const {
    const std::string text = attribute_of(port, "value");
    const std::vector<std::string> words = TfStringTokenize(text, ", \t\n");
    std::array<Number, Count> numbers{};
    bool is_valid = words.size() == Count;
    for (std::size_t i = 0; is_valid && i < Count; ++i) {
      const char* const end = words[i].data() + words[i].size();
      const std::from_chars_result result = std::from_chars(words[i].data(), end, numbers[i]);
      is_valid = result.ec == std::errc() && result.ptr == end;
    }
    if (!is_valid)
      throw Error(place(port), "\"{}\" is \"{}\"; expected a {}", attribute_of(port, "name"), text,
                  attribute_of(port, "type"));
    return numbers;
  }

  void set_value(const SdfAttributeSpecHandle& attribute, const Element& port) const {
    const std::string text = attribute_of(port, "value"), type = attribute_of(port, "type");
    if (text.empty()) return;
    VtValue value;
    if (type == "boolean") value = text == "true";
    if (type == "integer") value = numbers_of<int, 1>(port)[0];
    if (type == "float") value = numbers_of<float, 1>(port)[0];
    if (type == "vector2") value = GfVec2f(numbers_of<float, 2>(port).data());
    if (type == "vector3" || type == "color3") value = GfVec3f(numbers_of<float, 3>(port).data());
    if (type == "vector4" || type == "color4") value = GfVec4f(numbers_of<float, 4>(port).data());
    if (type == "string") value = text;
    if (type == "filename") {
      // USD's own reader ignores the prefix, so documents that were made for it repeat that in each name.
      const std::string prefix = inherited_attribute(port, "fileprefix");
      value = SdfAssetPath(file_name(port, text.starts_with(prefix) ? text : prefix + text));
    }
    if (value.IsEmpty()) return;
    if (value.GetType() != attribute->GetTypeName().GetType())
      throw Error(place(port), "\"{}\" is a {}; expected the type of its namesake", attribute_of(port, "name"), type);
    attribute->SetDefaultValue(value);
    const std::string space = inherited_attribute(port, "colorspace");
    if (!space.empty() && (type == "filename" || type.starts_with("color"))) attribute->SetColorSpace(TfToken(space));
  }

  std::string_view text_;
  const std::string& file_;
  pugi::xml_document document_;
  SdfLayerRefPtr layer_ = SdfLayer::CreateAnonymous();

  // Of the material that is being read.
  SdfPrimSpecHandle material_;
  Element surface_;
  std::map<Element, SdfPrimSpecHandle> prims_;
  std::vector<Element> unwired_;
};

}  // namespace

SdfLayerRefPtr translate_materialx(std::string_view text, const std::string& file) {
  return MaterialXReader(text, file).translate();
}

}  // namespace motu::usd
