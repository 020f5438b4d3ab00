// Materials that a stage takes from .mtlx files.
#include "usd/module.h"
#include "usd/usd_fixture.h"

namespace motu {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// The format must be known before any other test in this process makes a layer.
struct UsdModuleFirst : ::testing::Environment {
  void SetUp() override { load_usd_module(); }
};
[[maybe_unused]] const auto* const module_first = ::testing::AddGlobalTestEnvironment(new UsdModuleFirst);

class MaterialXFile : public testing::UsdTest {
 protected:
  /// A square with the material M of looks/m.mtlx, whose prim also has `overrides`.
  LoadedScene load_document(const std::string& attributes, const std::string& elements,
                            const std::string& overrides = "") const {
    folder.write("looks/m.mtlx", "<?xml version=\"1.0\"?>\n<materialx version=\"1.38\" " + attributes + ">\n" +
                                     elements + "\n</materialx>\n");
    return load(R"(
      def Scope "Looks" (references = @./looks/m.mtlx@</MaterialX/Materials>) {
        over "M" {
        )" + overrides +
                R"(
        }
      }
      def DomeLight "Sky" {}
      def Mesh "Square" (apiSchemas = ["MaterialBindingAPI"]) {
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
        texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
        uniform token subdivisionScheme = "none"
        rel material:binding = </Looks/M>
      })");
  }

  /// A black surface with more `inputs`, and the material M of it.
  static std::string glowing(const std::string& inputs) {
    return R"(<standard_surface name="S" type="surfaceshader"><input name="base" type="float" value="0"/>)"
           R"(<input name="specular" type="float" value="0"/>)" +
           inputs +
           R"(</standard_surface><surfacematerial name="M" type="material">)"
           R"(<input name="surfaceshader" type="surfaceshader" nodename="S"/></surfacematerial>)";
  }

  static void expect_shows(const LoadedScene& loaded, const Rgb& expected) {
    EXPECT_EQ(faults(loaded) + findings(loaded, Finding::fallback), "");
    const Rgb found = pixel(shoot(loaded), 8, 8);
    for (int channel = 0; channel < 3; ++channel) EXPECT_NEAR(found[channel], expected[channel], 1e-3) << channel;
  }

  const std::string on = R"(<input name="emission" type="float" value="1"/>)";
};

TEST_F(MaterialXFile, ColoursTakeTheDocumentsSpace) {
  const std::string color = R"(<input name="emission_color" type="color3" value="0.5, 1, 0"/>)";
  expect_shows(load_document("", glowing(on + color)), {0.5f, 1, 0});
  expect_shows(load_document(R"(colorspace="g22_rec709")", glowing(on + color)), {std::pow(0.5f, 2.2f), 1, 0});
}

TEST_F(MaterialXFile, ALayerOverridesInputsWhetherOrNotTheDocumentSetsThem) {
  expect_shows(
      load_document("", glowing(on), "float inputs:emission = 2\n color3f inputs:emission_color = (0.1, 0.2, 0.3)"),
      {0.2f, 0.4f, 0.6f});
}

TEST_F(MaterialXFile, AGraphReadsAnImageBesideTheDocumentThroughItsInterface) {
  folder.write("looks/maps/a.ppm", "P3 1 1 255  51 102 255\n");
  for (const std::string name : {"a.ppm", "maps/a.ppm"}) {  // The second is how USD's own reader needs it.
    const std::string graph = R"(
      <nodegraph name="G">
        <input name="gain" type="float" value="0.5"/>
        <image name="I" type="color3"><input name="file" type="filename" value=")" +
                              name + R"("/></image>
        <multiply name="P" type="color3">
          <input name="in1" type="color3" nodename="I"/><input name="in2" type="float" interfacename="gain"/>
        </multiply>
        <output name="unused" type="color3" nodename="I"/><output name="dim" type="color3" nodename="P"/>
      </nodegraph>)";
    const std::string color = R"(<input name="emission_color" type="color3" nodegraph="G" output="dim" )";
    const std::string attributes = R"(colorspace="lin_rec709" fileprefix="maps/")";
    const auto document = [&](const char* end) {
      return load_document(attributes, std::string(graph).append(glowing(std::string(on).append(color).append(end))));
    };
    expect_shows(document("/>"), {0.1f, 0.2f, 0.5f});
    expect_shows(document(R"(channels="bgr"/>)"), {0.5f, 0.2f, 0.1f});
  }
}

TEST_F(MaterialXFile, AnIncludedDocumentBringsItsMaterials) {
  folder.write("looks/other.mtlx", "<materialx>" + glowing(on) + "</materialx>");
  expect_shows(load_document("", R"(<xi:include href="other.mtlx"/>)"), {1, 1, 1});
}

TEST_F(MaterialXFile, FaultsNameTheirLine) {
  const auto fault = [&](const std::string& elements) { return faults(load_document("", elements)); };
  EXPECT_THAT(fault("<image name=>"), AllOf(HasSubstr("m.mtlx:3"), HasSubstr("expected XML")));
  EXPECT_THAT(fault(glowing(R"(<input name="emission_color" type="color3" value="1, 2"/>)")),
              HasSubstr(R"(m.mtlx:3: "emission_color" is "1, 2"; expected a color3)"));
  EXPECT_THAT(fault("\n" + glowing(R"(<input name="emission" type="float" nodename="lost"/>)")),
              HasSubstr(R"(m.mtlx:4: "nodename" is "lost")"));
  EXPECT_THAT(fault(glowing(on) + glowing(on)), HasSubstr(R"(the name "M" is taken)"));
  EXPECT_THAT(fault(R"(<material name="M"><shaderref name="S"/></material>)"), HasSubstr("1.38 or later"));
}

TEST_F(MaterialXFile, ACycleOfNodesIsReported) {
  const LoadedScene loaded =
      load_document("", R"(<add name="A" type="float"><input name="in1" type="float" nodename="A"/></add>)" +
                            glowing(R"(<input name="emission" type="float" nodename="A"/>)"));
  EXPECT_THAT(faults(loaded) + findings(loaded, Finding::fallback), HasSubstr("/Looks/M/A"));
}

}  // namespace
}  // namespace motu
