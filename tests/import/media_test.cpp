// Media and subsurface materials.
#include "import/import_fixture.h"

namespace motu::testing {
namespace {

struct MediaSink : RecordingSink {
  struct Kept : Medium {
    std::vector<float> density;
  };
  std::vector<Kept> media;
  MediumId around_cameras = MediumId::none;

  MediumId add_medium(const Medium& medium) override {
    Kept& kept = media.emplace_back(medium);
    if (const auto* voxels = std::get_if<Voxels>(&medium.pattern))
      kept.density.assign(voxels->density.begin(), voxels->density.end());
    return static_cast<MediumId>(media.size() - 1);
  }
  void surround_cameras(MediumId medium) override { around_cameras = medium; }
};

class PbrtMedia : public ImportTest {
 protected:
  void read(const std::string& text) { import_pbrt(rewrite("scene.pbrt", text), sink, diagnostics); }
  Subsurface under(const std::string& text) const {
    return std::get<DielectricMaterial>(load(text).materials.at(0)).subsurface;
  }

  const std::string volpath = R"(Integrator "volpath")", fog = R"( MakeNamedMedium "fog" "string type" "homogeneous" )";
  MediaSink sink;
  Diagnostics diagnostics;
};

TEST_F(PbrtMedia, V4BindsAMediumThatIsDefinedLaterAndLeavesOutOneThatIsNotUsed) {
  read(v4(R"(MediumInterface "fog" "" Material "interface")" + sphere + fog +
          R"("float scale" 2 "rgb sigma_a" [0.25 0.5 1] "float g" 0.5 "rgb Le" [1 1 0] "float Lescale" 3
             MakeNamedMedium "other" "string type" "nanovdb")"));
  ASSERT_EQ(sink.media.size(), 1);
  EXPECT_TRUE(near(sink.media[0].scattering, {2, 2, 2}));
  EXPECT_TRUE(near(sink.media[0].absorption, {0.5f, 1, 2}));
  EXPECT_TRUE(near(sink.media[0].emission, {3, 3, 0}));
  EXPECT_EQ(sink.media[0].anisotropy, 0.5f);
  EXPECT_EQ(sink.shapes.at(0).appearance.media, (MediumBoundary{MediumId::none, MediumId{0}, true}));
  EXPECT_TRUE(diagnostics.entries().empty());
}

TEST_F(PbrtMedia, V3StartsFromWholeMilkAndPlacesAGridsBox) {
  read(v3(R"(Translate 1 0 0 MakeNamedMedium "grid" "string type" "heterogeneous" "integer ny" 2 "float density" [3 4]
             "point p0" [0 2 0] "point p1" [2 6 1] "rgb sigma_a" [1 1 1] "rgb sigma_s" [1 1 1])" +
              fog + R"(MediumInterface "grid" "fog")" + sphere,
          volpath));
  ASSERT_EQ(sink.media.size(), 2);
  EXPECT_TRUE(near(sink.media[0].scattering, {2.55f, 3.21f, 3.77f}));
  EXPECT_TRUE(near(sink.media[1].world_from_cube.point({1, 1, 1}), {3, 6, 1}));
  EXPECT_THAT(sink.media[1].density, ::testing::ElementsAre(3, 4));
  EXPECT_FALSE(sink.shapes.at(0).appearance.media.hollow);
  EXPECT_EQ(sink.around_cameras, MediumId{0}) << "the one that holds at WorldEnd";
}

TEST_F(PbrtMedia, V4sCameraTakesTheMediumThatHoldsAtIt) {
  read(v4(R"(MediumInterface "" "")", fog + R"(MediumInterface "" "fog" Camera "perspective")"));
  EXPECT_EQ(sink.around_cameras, MediumId{0});
}

TEST_F(PbrtMedia, V3sPathIntegratorSeesNoMediumAndShadowsWithItsBoundary) {
  read(v3(fog + R"(MediumInterface "fog" "" Material "none")" + sphere));
  EXPECT_TRUE(sink.media.empty());
  EXPECT_EQ(sink.shapes.at(0).appearance.visibility, (Visibility{false, true, false}));
}

TEST_F(PbrtMedia, MistakesNameTheirCause) {
  const auto used = [](const std::string& parameters) {
    return v4(R"(MakeNamedMedium "m" )" + parameters + R"( MediumInterface "m" "")" + sphere);
  };
  EXPECT_THAT(error_of(used("")), HasSubstr("has no type"));
  EXPECT_THAT(error_of(used(R"("string type" "smoke")")), HasSubstr("\"smoke\"; expected homogeneous"));
  EXPECT_THAT(error_of(used(R"("string type" "uniformgrid" "integer nx" 2000000000 "float density" 1)")),
              HasSubstr("1 densities; expected nx * ny * nz"));
  EXPECT_THAT(error_of(v4(R"(MediumInterface "m" "")" + sphere)), HasSubstr("\"m\" is not defined"));
  EXPECT_THAT(error_of(v4(fog + fog)), HasSubstr("defined again"));
  EXPECT_THAT(load(used(R"("string type" "nanovdb")")).findings(Finding::unsupported), HasSubstr("NanoVDB"));
  EXPECT_THAT(load(used(R"("string type" "cloud")")).findings(Finding::unsupported), HasSubstr("medium"))
      << "this sink holds no media";
}

TEST_F(PbrtMedia, SubsurfaceTakesEachOfItsForms) {
  const Subsurface skin = under(v3(R"(Material "subsurface" "string name" "Skin1" "float scale" 3)" + sphere));
  EXPECT_TRUE(near(skin.absorption.value, {0.032f, 0.17f, 0.48f}));
  EXPECT_EQ(skin.scale, 3);
  EXPECT_TRUE(near(under(v3(R"(Material "subsurface")" + sphere)).scattering.value, {2.55f, 3.21f, 3.77f}));
  for (const std::string& text : {v3(R"(Material "kdsubsurface" "rgb Kd" [0.1 0.2 0.3])" + sphere),
                                  v4(R"(Material "subsurface" "rgb reflectance" [0.1 0.2 0.3])" + sphere)}) {
    EXPECT_EQ(under(text).form, Subsurface::Form::reflectance);
    EXPECT_TRUE(near(under(text).reflectance.value, {0.1f, 0.2f, 0.3f}));
  }
  EXPECT_EQ(under(v4(R"(Material "subsurface")" + sphere, R"(Integrator "path")")).form, Subsurface::Form::none);
}

TEST_F(PbrtMedia, V3sCameraTakesTheMediumOfABlockThatIsLeftOpen) {
  read(v3(fog + R"(AttributeBegin MediumInterface "" "fog")", volpath));
  EXPECT_EQ(sink.around_cameras, MediumId{0});
}

TEST_F(PbrtMedia, V4PlacesAGridBeforeTheCameraRelativeToIt) {
  const auto grid = [](const std::string& name) {
    return " MakeNamedMedium \"" + name + R"(" "string type" "uniformgrid" "float density" 1 )";
  };
  read(v4(R"(MediumInterface "late" "early")" + sphere,
          grid("early") + R"(LookAt 1 2 3 0 0 0 0 1 0 Camera "perspective" Identity)" + grid("late")));
  ASSERT_EQ(sink.media.size(), 2);
  EXPECT_TRUE(near(sink.media[0].world_from_cube.point({1, 1, 1}), {2, 3, 4}));
  EXPECT_TRUE(near(sink.media[1].world_from_cube.point({1, 1, 1}), {1, 1, 1}));
}

TEST_F(PbrtMedia, ScatterDistanceGetsANoteWhereV3WouldIgnoreIt) {
  const std::string skin = R"(Material "disney" "rgb scatterdistance" [1 1 1])" + sphere;
  EXPECT_THAT(load(v3(skin, R"(Integrator "bdpt")")).findings(Finding::note), HasSubstr("scatterdistance"));
  EXPECT_EQ(load(v3(skin)).findings(Finding::note), "");
}

}  // namespace
}  // namespace motu::testing
