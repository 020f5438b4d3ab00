// Materials, lights and cameras.
#include <numbers>

#include "import/moana_fixture.h"

namespace motu::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using MoanaLooks = MoanaImport;

constexpr float half_decoded = 0.21763764f;  // 0.5 to the power 2.2.

TEST_F(MoanaLooks, AMaterialBecomesPrincipled) {
  write_materials(
      R"("leaf": {"type": "thin", "baseColor": [0.5, 1, 0, 1], "metallic": 0.1, "roughness": 0.2, "ior": 1.3,
      "specularTint": 0.3, "anisotropic": 0.4, "sheen": 0.5, "sheenTint": 0.6, "clearcoat": 0.7, "clearcoatGloss": 0.8,
      "specTrans": 0.9, "diffTrans": 1.5, "flatness": 0.25, "scatterDistance": [1, 2, 0], "refractive": 0, "alpha": 0.5,
      "colorMap": "", "displacementMap": "", "assignment": []})");
  read();
  const auto& m = sink->material_of<PrincipledMaterial>(0);
  EXPECT_FLOAT_EQ(m.color.value.x, half_decoded);
  EXPECT_THAT((std::array{m.metallic.value, m.roughness.value, m.eta.value, m.specular_tint.value, m.anisotropic.value,
                          m.sheen.value, m.sheen_tint.value, m.clearcoat.value, m.clearcoat_gloss.value,
                          m.specular_transmission.value, m.diffuse_transmission.value, m.flatness.value}),
              ElementsAre(0.1f, 0.2f, 1.3f, 0.3f, 0.4f, 0.5f, 0.6f, 0.7f, 0.8f, 0.9f, 0.75f, 0.25f));
  EXPECT_EQ(m.scatter_distance.value, (Rgb{1, 2, 0}));
  EXPECT_TRUE(m.thin);
  EXPECT_FALSE(m.passes_shadows);
  EXPECT_EQ(sink->shapes[0].appearance.alpha.value, 0.5f);
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
}

TEST_F(MoanaLooks, WaterRefractsAndLetsTheSunThrough) {
  for (const char* value : {"1.0", "true"}) {
    write_materials(fmt::format(R"("leaf": {{"refractive": {}}})", value));
    read();
    const auto& water = sink->material_of<PrincipledMaterial>(0);
    EXPECT_TRUE(water.specular_transmission.value == 1 && water.passes_shadows && !water.thin);
  }
}

TEST_F(MoanaLooks, SaysWhatAMaterialLosesAndRefusesBadValues) {
  write_materials(R"("leaf": {"displacementMap": "textures/D", "roughnes": 1})");
  read();
  EXPECT_THAT(findings(Finding::fallback), ElementsAre(HasSubstr("displacementMap")));
  EXPECT_THAT(findings(Finding::note), ElementsAre(HasSubstr("roughnes")));
  write_materials(R"("leaf": {"type": "Solid"})");
  read();
  EXPECT_THAT(findings(Finding::fallback), ElementsAre(HasSubstr("taken as thin")));
  write_materials(R"("leaf": {"roughness": -0.3})");
  EXPECT_THAT(refusal(), HasSubstr(R"(materials.json: "leaf.roughness" is -0.3; expected 0 or more)"));
}

TEST_F(MoanaLooks, MeshesShareAMaterialAndFindPtexByName) {
  write_materials(R"("leaf": {"colorMap": "textures/isOther/Color", "assignment": ["a", "b", "lost"]})");
  write_ptex("textures/isOther/Color/a.ptx", 1);
  write_ptex("textures/isOther/Color/b.ptx", 1);
  write("textures/isOther/Color/broken.ptx", "not Ptex");
  std::string text = square + std::string("usemtl leaf\n");
  for (const char* mesh : {"a", "b", "a", "lost", "broken"}) text += fmt::format("g {}\nf 1 2 3 4\n", mesh);
  write("obj/fern.obj", text);
  read();
  EXPECT_THAT(sink->material_names, ElementsAre("leaf"));
  ASSERT_EQ(sink->textures.size(), 2);
  const auto& texture = sink->texture_of<PtexTexture>(sink->shapes.at(1).appearance.color);
  EXPECT_EQ(texture.file, folder.path() / "textures/isOther/Color/b.ptx");
  EXPECT_EQ(texture.encoding, (Encoding{Encoding::Curve::gamma, 2.2f}));
  EXPECT_EQ(sink->shapes[2].appearance.color, sink->shapes[0].appearance.color);
  EXPECT_EQ(sink->shapes[3].appearance.color, TextureId::none);
  EXPECT_THAT(findings(Finding::fallback), ElementsAre(HasSubstr("no Ptex file")));
  EXPECT_THAT(findings(Finding::damaged_file), ElementsAre(HasSubstr("broken.ptx")));

  std::filesystem::remove_all(folder.path() / "textures");
  read();
  EXPECT_THAT(findings(Finding::missing_file), ElementsAre(EndsWith("textures/isOther/Color")));
}

TEST_F(MoanaLooks, NamesAreLocalToAnElement) {
  for (const auto& [element, type] : {std::pair{"isSame", "thin"}, {"isUnlike", "solid"}, {"isUnlikeToo", "solid"}}) {
    write(fmt::format("json/{0}/{0}.json", element),
          fmt::format(R"({{"geomObjFile": "obj/fern.obj", "matFile": "json/{}/materials.json"}})", element));
    write(fmt::format("json/{}/materials.json", element), fmt::format(R"({{"leaf": {{"type": "{}"}}}})", type));
  }
  read();
  EXPECT_THAT((std::array{material_name(0), material_name(1), material_name(2), material_name(3)}),
              ElementsAre("leaf", "leaf", "leaf/2", "leaf/2"))
      << "--exclude isUnlike must not match what isUnlikeToo shares";
  EXPECT_EQ(sink->materials.size(), 2);
}

TEST_F(MoanaLooks, AnEmptyUsemtlFallsBackToTheAssignment) {
  write_materials(R"("leaf": {}, "pod": {"assignment": ["b"]}, "hidden": {"assignment": ["c"]})");
  write("obj/fern.obj", fmt::format("{0}g a\nusemtl leaf\n{1}g b\nusemtl \n{1}g c\nusemtl\n{1}g d\nusemtl\n{1}", square,
                                    "f 1 2 3 4\n"));
  read();
  ASSERT_THAT(shown(), ElementsAre("a@0", "b@0", "d@0"));
  EXPECT_EQ(material_name(1), "pod");
  EXPECT_EQ(material_name(2), "unassigned");
  EXPECT_THAT(findings(Finding::fallback), ElementsAre(HasSubstr("grey")));
}

TEST_F(MoanaLooks, UnassignedCurvesTakeTheMaterialOfTheirName) {
  write_set(R"("type": "curve")", "[[[0,0,0], [0,1,0]]]");
  read();
  EXPECT_EQ(material_name(0), "unassigned");
  write_materials(R"("set": {})");
  read();
  EXPECT_EQ(material_name(0), "set");
  EXPECT_THAT(findings(Finding::fallback), ElementsAre(HasSubstr("xgSet")));
}

TEST_F(MoanaLooks, TheSoilOfIsDunesBGetsItsTexture) {
  write_materials(R"("soilSimple": {"colorMap": ""})");
  write("obj/fern.obj", fmt::format("{}g dune\nusemtl soilSimple\nf 1 2 3 4\n", square));
  write_ptex("textures/isDunesB/Color/dune.ptx", 1);
  write_element("isDunesB", R"("geomObjFile": "obj/fern.obj")");
  read();
  EXPECT_NE(sink->shapes.at(0).appearance.color, TextureId::none);
  EXPECT_EQ(sink->shapes.at(1).appearance.color, TextureId::none);
}

TEST_F(MoanaLooks, AQuadLightIsHiddenCentredAndShinesAlongMinusZ) {
  write("json/lights/lights.json", fmt::format(R"({{"sun": {{"type": "quad", "color": [1, 0.5, 0, 1], "exposure": 3,
      "width": 20, "height": 10, "translationMatrix": {}}}, "odd": {{"type": "spot"}}}})",
                                               at_x(7)));
  read();
  const Sink::Shape& sun = sink->shapes.at(0);
  const Emission emission = sun.appearance.emission.value_or(Emission{});
  EXPECT_EQ(emission.radiance.x, 8);
  EXPECT_FLOAT_EQ(emission.radiance.y, 8 * half_decoded);
  EXPECT_EQ(sun.appearance.visibility, invisible);
  EXPECT_EQ(sun.transform, Transform::translate({7, 0, 0}));
  const std::vector<Vec3f> p = corners_of(0);
  EXPECT_EQ(cross(p[1] - p[0], p[2] - p[0]), (Vec3f{0, 0, -200}));
  EXPECT_EQ(p[0], (Vec3f{10, 5, 0}));
  EXPECT_THAT(findings(Finding::unsupported), ElementsAre(HasSubstr("spot")));
}

TEST_F(MoanaLooks, TheDomeIsTurnedByItsMatrixOrElseAsInThePbrtReleases) {
  write("textures/sky.ppm", "P6 2 1 255\nabcdef");
  // The share of the map's width at which the world's +x lies.
  const auto column_of_x = [&](const std::string& members) {
    write("json/lights/lights.json",
          fmt::format(R"({{"sky": {{"type": "dome", "map": "island/textures/sky.ppm", "exposure": 1{}}}}})", members));
    read();
    const Matrix3<double> light_from_world = std::get<EnvironmentLight>(sink->lights.at(0)).world_from_light.inverse();
    EXPECT_NEAR(light_from_world.y.z, 1, 1e-12);
    EXPECT_LT(light_from_world.determinant(), 0);
    return std::atan2(light_from_world.x.y, light_from_world.x.x) / (2 * std::numbers::pi);
  };
  EXPECT_NEAR(std::abs(column_of_x(R"(, "translationMatrix": [0,0,-1,0, 0,1,0,0, 1,0,0,0, 0,0,0,1])")), 0.5, 1e-12);
  EXPECT_NEAR(column_of_x(""), 115.0 / 360, 1e-12);
  EXPECT_EQ(std::get<EnvironmentLight>(sink->lights.at(0)).scale, (Rgb{2, 2, 2}));
  EXPECT_EQ(sink->lights.size(), 1);

  column_of_x(R"(, "envmapCamera": "textures/sky.ppm")");
  EXPECT_FALSE(std::get<EnvironmentLight>(sink->lights.at(0)).controls.visibility.camera);
  EXPECT_EQ(std::get<EnvironmentLight>(sink->lights.at(1)).controls.channels, 0);
}

TEST_F(MoanaLooks, TheShotCameraIsTheDefaultAndItsRatioShapesThePicture) {
  write("json/cameras/beachCam.json", fmt::format(R"({{{}, "ratio": 1, "screenwindow": [0, 1, 0, 1]}})", view));
  write("json/cameras/shotCam.json", fmt::format(R"({{{}, "ratio": 2, "screenwindow": [-1, 1, -0.5, 0.5],
      "focalLength": 35, "lensRadius": 0.25, "centerOfInterest": 3}})",
                                                 view));
  const SceneSettings quick = read_moana_settings(folder.path());
  const Camera& camera = quick.render.camera;
  EXPECT_EQ(camera.name, "shotCam");
  EXPECT_EQ(quick.render.width, 2 * quick.render.height);
  EXPECT_EQ(camera.world_from_camera, (Transform{{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}, {0, 0, 5}}));
  EXPECT_TRUE(camera.fov_degrees == 60 && camera.fov_axis == Camera::FovAxis::horizontal && !camera.window);
  EXPECT_TRUE(camera.lens_radius == 0.25 && camera.focus_distance == 3);
  ASSERT_EQ(quick.cameras.size(), 2);
  EXPECT_TRUE(quick.cameras[0].window);
  read();
  EXPECT_EQ(settings.render.camera.world_from_camera, camera.world_from_camera);
}

}  // namespace
}  // namespace motu::testing
