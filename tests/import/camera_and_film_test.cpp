// What pbrt's cameras, films, integrators and options become.
#include "image/primaries.h"
#include "import/import_fixture.h"

namespace motu::testing {
namespace {

class CameraAndFilm : public ImportTest {
 protected:
  /// Of a scene that is neither stopped nor given a fallback.
  RenderSettings settings_of(const std::string& text) const {
    const Imported scene = load(text);
    EXPECT_EQ(scene.findings(Finding::unsupported) + scene.findings(Finding::fallback), "");
    return scene.settings.render;
  }
  Rgb balanced(const std::string& film, const Rgb& color) const {
    return settings_of(v4("", film)).film_colors.balance * color;
  }
};

TEST_F(CameraAndFilm, EachDialectHasEveryProjection) {
  for (const auto scene : {v3, v4}) {
    const auto camera = [&](const std::string& rest) { return settings_of(scene("", "Camera " + rest)).camera; };
    const Camera parallel = camera(R"("orthographic" "float screenwindow" [-1 2 -3 4])");
    EXPECT_EQ(parallel.orthographic, 1);
    EXPECT_EQ(parallel.window, (Camera::Window{-1, 2, -3, 4}));
    EXPECT_EQ(camera(R"("environment" "float lensradius" 2)").panorama, Camera::Panorama::equirectangular);
    EXPECT_EQ(camera(R"("spherical")").panorama, Camera::Panorama::equal_area);
    EXPECT_EQ(camera(R"("spherical" "string mapping" "equirectangular")").panorama, Camera::Panorama::equirectangular);

    const Camera with_lens = camera(R"("orthographic" "float lensradius" 0.1 "float focaldistance" 1)");
    EXPECT_FALSE(with_lens.orthographic);
    EXPECT_NEAR(with_lens.fov_degrees, 90, 1e-9);
  }
  EXPECT_THAT(error_of(v4("", R"(Camera "spherical" "string mapping" "cube")")), HasSubstr("equalarea"));
}

TEST_F(CameraAndFilm, RealisticCameraIsReportedAndGetsItsLensFilesFocalLength) {
  // By the lensmaker's equation, 1 / f = (1.5 - 1) (1 / 20 + 1 / 20).
  folder.write("lens.dat", "# radius, distance, index, diameter\n0 0 0 8\n20 0 1.5 10  # Thin.\n-20 20 1 10\n");
  const Imported scene = load(v4("", R"("integer xresolution" 30 "integer yresolution" 40 "float diagonal" 50
      Camera "realistic" "string lensfile" "lens.dat" "float aperturediameter" 5 "float focusdistance" 1000)"));
  EXPECT_THAT(scene.findings(Finding::unsupported), HasSubstr("thin lens of 20 mm at f/4"));
  const Camera& camera = scene.settings.render.camera;
  EXPECT_NEAR(std::tan(camera.fov_degrees * pi / 360), 15. / 20, 1e-4);
  EXPECT_NEAR(camera.lens_radius, 0.0025, 1e-9);
  EXPECT_NEAR(camera.exposure_scale, pi / 4 / 16, 1e-4);
}

TEST_F(CameraAndFilm, WhiteBalanceMakesItsDaylightWhite) {
  const auto rgb = [](double x, double y) {
    return (xyz_from_rgb(rec709).inverse() * xyz_of_chromaticity(x, y)).as<float>();
  };
  // The CIE's illuminants D50 and A.
  EXPECT_TRUE(near(balanced(R"("float whitebalance" 5000)", rgb(0.34567, 0.35850)), {1, 1, 1}, 2e-3));
  EXPECT_TRUE(near(balanced(R"("float whitebalance" 2855)", rgb(0.44757, 0.40745)), {1, 1, 1}, 1e-2));
  EXPECT_EQ(settings_of(v4("")).film_colors, FilmColors{});
  EXPECT_THAT(error_of(v4("", R"("float whitebalance" 65)")), HasSubstr("kelvin"));
}

TEST_F(CameraAndFilm, SensorsGiveTheGreyThatPbrtDoes) {
  // What pbrt-v4 renders of a 40% grey in a white light.
  EXPECT_TRUE(
      near(balanced(R"("string sensor" "canon_eos_100d")", {0.4f, 0.4f, 0.4f}), {0.3952f, 0.3967f, 0.3985f}, 1e-3));
  EXPECT_TRUE(near(balanced(R"("string sensor" "nikon_d850" "float whitebalance" 4200)", {0.4f, 0.4f, 0.4f}),
                   {0.2570f, 0.4129f, 0.6516f}, 8e-3));
  EXPECT_TRUE(near(balanced(R"("string sensor" "sony_ilce_7m3" "float whitebalance" 9000)", {0.4f, 0.4f, 0.4f}),
                   {0.4617f, 0.3945f, 0.3042f}, 8e-3));
  EXPECT_THAT(error_of(v4("", R"("string sensor" "nikon")")), HasSubstr("scene.pbrt:1: the sensor is \"nikon\""));
}

TEST_F(CameraAndFilm, ClampsBoundLuminanceInV3AndTheSensorsChannelsInV4) {
  const Rgb blue{0, 0, 1};
  const FilmColors old = settings_of(v3("", R"("float maxsampleluminance" 3)")).film_colors;
  EXPECT_TRUE(near(old.clamped * blue, {0.0722f, 0.0722f, 0.0722f}));
  EXPECT_TRUE(old.floors_at_zero);
  EXPECT_TRUE(near(settings_of(v4("", R"("float maxcomponentvalue" 3)")).film_colors.clamped * blue,
                   {0.1805f, 0.0722f, 0.9505f}, 1e-3));
}

TEST_F(CameraAndFilm, V3FilmHasNoIso) { EXPECT_EQ(settings_of(v3("", R"("float iso" 800)")).film_scale, 1); }

TEST_F(CameraAndFilm, FilmTakesTheColorSpaceBeforeIt) {
  const std::string aces = "ColorSpace \"aces2065-1\" ", film = R"("integer xresolution" 4 )";
  EXPECT_EQ(settings_of(aces + v4("", film)).film_colors.exr_primaries, Primaries::aces2065_1);
  EXPECT_EQ(settings_of(aces + v4("")).film_colors.exr_primaries, Primaries::aces2065_1);
  EXPECT_EQ(settings_of(v4("", film + aces)).film_colors.exr_primaries, Primaries::rec709);
}

TEST_F(CameraAndFilm, IntegratorsPixelBoundsLieWithinTheFilmsCrop) {
  const RenderSettings render = settings_of(v3("", R"("integer xresolution" 100 "integer yresolution" 100
      "float cropwindow" [0 0.5 0 1] Integrator "path" "integer pixelbounds" [10 90 20 30])"));
  EXPECT_EQ(render.crop, (PixelBox{10, 20, 50, 30}));
  EXPECT_EQ(render.canvas, (PixelBox{0, 0, 50, 100}));
}

TEST_F(CameraAndFilm, OcclusionIsPiInV3AndHasAReachInV4) {
  const RenderSettings old = settings_of(v3("", R"(Integrator "ambientocclusion" "integer nsamples" 10)"));
  EXPECT_EQ(old.integrator, Integrator::occlusion);
  EXPECT_EQ(old.film_scale, pi);
  EXPECT_EQ(old.samples_per_pixel, 16 * 3);
  const RenderSettings local = settings_of(v4("", R"(Integrator "ambientocclusion" "float maxdistance" 2)"));
  EXPECT_EQ(local.film_scale, 1);
  EXPECT_EQ(local.occlusion_distance, 2);
}

TEST_F(CameraAndFilm, ParametersThatOnlyTuneAnAlgorithmPass) {
  EXPECT_EQ(settings_of(v4("", R"(Sampler "halton" "string randomization" "owen"
      Integrator "mlt" "integer mutationsperpixel" 7 "integer chains" 3)"))
                .samples_per_pixel,
            7);
  EXPECT_TRUE(settings_of(v4("", R"(Option "rendercoordsys" "world"
      Integrator "volpath" "string lightsampler" "power" "bool regularize" true)"))
                  .regularize);
}

TEST_F(CameraAndFilm, OptionsChangeTheSampling) {
  const RenderSettings still = settings_of(v4("", R"(Option "disable-pixel-jitter" true Option "bool forcediffuse" true
      Camera "perspective" "float lensradius" 1 "float shutterclose" 0.5)"));
  EXPECT_EQ(still.filter, Filter::pixel_centre());
  EXPECT_EQ(std::tuple(still.camera.lens_radius, still.camera.shutter_open, still.camera.shutter_close),
            std::tuple(0, 0.25, 0.25));
  EXPECT_EQ(still.film_scale, 0.5);
  EXPECT_TRUE(still.force_diffuse);
  EXPECT_EQ(settings_of(v4("", R"(Option "disabletexturefiltering" true)")).texture_footprint, 0);
  EXPECT_EQ(settings_of(v3("", R"(Sampler "halton" "bool samplepixelcenter" "true")")).filter, Filter::pixel_centre());
  EXPECT_THAT(load(v4(R"(Option "forcediffuse" true)")).findings(Finding::unsupported), HasSubstr("after WorldBegin"));
  EXPECT_THAT(error_of(v4("", R"(Option "forcediffuse" 1)")), HasSubstr("expected true or false"));
}

TEST_F(CameraAndFilm, V3TakesNoNoticeOfParametersThatItLacks) {
  const Imported scene = load(v3("", R"("integer pixelbounds" [1 5 2 9]
      PixelFilter "gaussian" "float xradius" 1 "float sigma" 3 Sampler "sobol" "bool samplepixelcenter" "true")"));
  const RenderSettings& render = scene.settings.render;
  EXPECT_FALSE(render.crop);
  EXPECT_EQ(render.filter.radius, (Vec2f{2, 2}));
  EXPECT_EQ(render.filter.sigma, 0.5f);
  for (const char* name : {"pixelbounds", "xradius", "sigma", "samplepixelcenter"})
    EXPECT_THAT(scene.findings(Finding::note), HasSubstr(name));
}

TEST_F(CameraAndFilm, ANegativeDepthIsEndlessOnlyWhereItIsInPbrt) {
  const auto depth = [&](auto dialect, const std::string& kind) {
    return load(dialect("", "Integrator " + kind + R"( "integer maxdepth" -1)")).settings.render.max_depth;
  };
  EXPECT_EQ(depth(v4, "\"path\""), 4096);
  EXPECT_EQ(depth(v4, "\"volpath\""), 0);
  EXPECT_EQ(depth(v3, "\"path\""), 0);
}

}  // namespace
}  // namespace motu::testing
