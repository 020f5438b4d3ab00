// What to render of a scene, and how.
#pragma once
#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "motu/aov.h"
#include "motu/image.h"
#include "motu/transform.h"

namespace motu {

/// A thin-lens or panoramic camera. In its own space it looks along +z, with +x to the picture's right and +y up.
struct Camera {
  enum class FovAxis : std::uint8_t { shorter, horizontal };
  /// How all directions fill the picture, whatever its shape. Both are pbrt's.
  enum class Panorama : std::uint8_t {
    none,
    equirectangular,  ///< +y is along the top. From the left edge it turns through +x, +z, -x and -z.
    equal_area,       ///< Clarberg's octahedral map: +y is in the middle, +x at the right and +z at the bottom.
  };
  /// In units of tan(fov / 2), on the plane z = 1; or in units of `orthographic`.
  struct Window {
    double left, right, bottom, top;
    friend bool operator==(const Window&, const Window&) = default;
  };

  std::string name;
  Transform world_from_camera;
  double fov_degrees = 90;
  FovAxis fov_axis = FovAxis::shorter;
  std::optional<Window> window;  ///< With none: -1 to 1 along `fov_axis`, and square pixels.
  double lens_radius = 0, focus_distance = 1e6;
  std::vector<Transform> later_keys;  ///< Of a moving camera; `world_from_camera` is the first.
  /// In scene time. The shutter may be open before 0 or after 1, when everything stands at its first or last key.
  double shutter_open = 0, shutter_close = 1;
  /// With this the rays are parallel, and it is half the picture's size along `fov_axis`, in place of the field of
  /// view.
  std::optional<double> orthographic;
  /// Camera rays see only what has its z between these. An orthographic camera's may be negative.
  double near_clip = 0, far_clip = std::numeric_limits<double>::infinity();
  float exposure_scale = 1;  ///< Multiplies `RenderSettings::film_scale`.
  /// A panorama has no field of view, window, lens or `orthographic`. Its clipping distances are along its rays.
  Panorama panorama = Panorama::none;

  friend bool operator==(const Camera&, const Camera&) = default;
};

/// pbrt's pixel filters.
struct Filter {
  enum class Kind : std::uint8_t { box, triangle, gaussian, mitchell, sinc };

  Kind kind = Kind::gaussian;
  Vec2f radius{1.5f, 1.5f};        ///< In pixels.
  float sigma = 0.5f;              ///< Of `gaussian`.
  float b = 1.f / 3, c = 1.f / 3;  ///< Of `mitchell`.
  float tau = 3;                   ///< Of `sinc`.

  /// No antialiasing.
  static Filter pixel_centre() { return {Kind::box, {1e-5f, 1e-5f}}; }
  friend bool operator==(const Filter&, const Filter&) = default;
};

/// An instruction set. `scalar` is the reference that tests compare the others with.
enum class Target : std::uint8_t { scalar, portable, avx2, avx512 };

enum class Integrator : std::uint8_t {
  path,
  whitted,  ///< pbrt-v3's: direct light, and only mirror-like bounces.
  /// Ambient occlusion: the cosine-weighted share of directions that are open, about the geometric normal. A miss is 0.
  occlusion,
};

/// Linear colour spaces: those of ITU-R BT.709, P3 with a white of D65, ITU-R BT.2020 and SMPTE ST 2065-1.
enum class Primaries : std::uint8_t { rec709, dci_p3, rec2020, aces2065_1 };
constexpr std::array<std::string_view, 4> primaries_names{"rec709", "dci-p3", "rec2020", "aces2065-1"};

/// What the film makes of colours. Both matrices take linear Rec.709.
struct FilmColors {
  /// `RenderSettings::clamp` bounds the largest channel of this times a sample.
  Matrix3<float> clamped;
  /// White balance and a sensor's cast. It is applied with the film's scale, and gives linear Rec.709 again.
  Matrix3<float> balance;
  Primaries exr_primaries = Primaries::rec709;  ///< What an EXR file is converted to when it is written.
  bool floors_at_zero = false;  ///< Pixels that a filter's negative lobes or the gamut would make negative are 0.

  friend bool operator==(const FilmColors&, const FilmColors&) = default;
};

/// How a path picks one of the local lights. `power` ignores where they are: it is the baseline for the tree.
enum class LightSelection : std::uint8_t { tree, power };

/// A layer to draw in place of the picture.
struct Show {
  struct Range {
    float low, high;
    friend bool operator==(const Range&, const Range&) = default;
  };

  Aov aov{};
  /// For `depth` and `cost`: the values at the two ends of the colour scale. With none, it fits the whole frame.
  std::optional<Range> range;

  friend bool operator==(const Show&, const Show&) = default;
};

/// Takes the camera's place: the picture's pixels are texels on some surfaces. `bake` in motu/bake.h finishes such a
/// picture into a map.
struct Bake {
  enum class Mode : std::uint8_t {
    irradiance,   ///< On the front of the surface. A uniform sky of radiance 1 gives pi.
    direct,       ///< The part of that which comes straight from lights,
    indirect,     ///< and the rest.
    occlusion,    ///< As `Integrator::occlusion`, about the smooth normal.
    bent_normal,  ///< The mean of those open directions, in world space.
  };
  static constexpr std::array<std::string_view, 5> mode_names{"irradiance", "direct", "indirect", "occlusion",
                                                              "bent-normal"};
  struct Ptex {
    double texels = 1 << 20;  ///< About this many in all. Faces share them by their areas,
    int face_size = 0;        ///< unless each is to have this many a side: a power of two.
    friend bool operator==(const Ptex&, const Ptex&) = default;
  };

  Mode mode = Mode::irradiance;
  /// Patterns over the names of shapes, their materials and the objects around them, as in `Selection`. With none,
  /// every shape that does not emit.
  std::vector<std::string> objects;
  std::optional<std::uint32_t> copy;  ///< Of the places that show each shape, only this one. They count from 0.
  std::optional<std::uint32_t> part;  ///< Only this entry of `bake_parts`.
  std::optional<int> udim;            ///< Only this tile of the uvs. With none they repeat, as a texture does.
  std::optional<Ptex> ptex;           ///< Ptex faces in place of uvs.

  bool measures_light() const { return mode < Mode::occlusion; }
  friend bool operator==(const Bake&, const Bake&) = default;
};

struct RenderSettings {
  int width = 1280, height = 720;
  std::optional<PixelBox> crop;
  Camera camera;
  Filter filter;
  int samples_per_pixel = 16;
  double time_limit = std::numeric_limits<double>::infinity();  ///< Seconds. One sample is always finished.
  int max_depth = 5;                                            ///< Bounces; 0 shows only what emits.
  Integrator integrator = Integrator::path;
  LightSelection light_selection = LightSelection::tree;
  std::uint32_t seed = 0;
  float clamp = std::numeric_limits<float>::infinity();  ///< A sample is scaled so that no channel exceeds this.
  float film_scale = 1;                                  ///< Applied after `clamp`.
  bool transparent = false;                              ///< The backdrop is black, with alpha 0.
  std::optional<Target> target;                          ///< With none, the best that this CPU has.
  bool grey = false;  ///< Every material is a mid-grey diffuse one. Emission and cut-outs stay.
  std::uint64_t texture_memory = 2'000'000'000;  ///< Bytes for the tile cache. The picture does not depend on it.
  bool despite_damage = false;  ///< Damaged parts of textures are grey and listed in the result, and stop nothing.
  std::set<Aov> layers;
  std::optional<Show> show;
  bool for_denoising = false;  ///< Fills `RenderResult::denoiser_input`, unless a layer is shown.
  /// The pixels that there are, if they reach past 0,0,`width`,`height`. It holds that box, and any crop.
  std::optional<PixelBox> overscan;
  float pixel_aspect = 1;  ///< Width over height, for the files' headers. The camera's window must allow for it.
  std::optional<double> frame_number;  ///< In a shot. It chooses the noise together with `seed`; 0 is as none.
  FilmColors film_colors;
  float occlusion_distance = std::numeric_limits<float>::infinity();  ///< How far `Integrator::occlusion` looks.
  /// The width in pixels that textures are filtered over. The pixel filter does the antialiasing, so a whole pixel
  /// would blur them a second time.
  float texture_footprint = 0.25f;
  bool regularize = false;     ///< After a rough bounce, sharp lobes are roughened: caustics lose noise and detail.
  bool force_diffuse = false;  ///< Every material is a diffuse one that reflects as much as it would scatter.
  /// What a file with no data window covers, if more than `crop`. It is black outside that, as in pbrt-v3.
  std::optional<PixelBox> canvas;
  std::optional<Bake> bake;
  /// After a diffuse bounce, rays see stand-ins for distant geometry, if the scene was built with any.
  bool lod = false;
  float lod_bias = 4;  ///< A stand-in is used no nearer than this many times its error. At least 1.

  PixelBox frame() const { return overscan.value_or(PixelBox{0, 0, width, height}); }
  PixelBox window() const { return crop.value_or(frame()); }
  float brightness() const { return film_scale * camera.exposure_scale; }
  friend bool operator==(const RenderSettings&, const RenderSettings&) = default;
};

/// A picture that a scene asks for.
struct Product {
  std::string name, file;
  RenderSettings render;  ///< With its own layers.
};

/// What a scene file says besides its contents.
struct SceneSettings {
  RenderSettings render;
  std::vector<Camera> cameras;                ///< Every camera, the default one included.
  std::string output;                         ///< The picture's file name, or empty.
  std::vector<std::filesystem::path> inputs;  ///< Every file that was read.
  std::vector<Product> products;              ///< If there are any, they stand in for `output`.
};

}  // namespace motu
