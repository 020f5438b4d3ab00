#include "import/pbrt/cameras.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <sstream>

namespace motu::pbrt {
namespace {

double degrees_across(double half_width) { return std::atan(half_width) * 360 / std::numbers::pi; }

void read_lens_and_window(Context& context, const Parameters& p, Camera& camera) {
  camera.lens_radius = std::max(p.number("lensradius", 0), 0.f);
  if (camera.lens_radius > 0) camera.focus_distance = p.positive("focaldistance", 1e6f);
  p.ignore({"focaldistance"});

  if (const double aspect = p.positive("frameaspectratio", 0); aspect > 0) {
    const double x = std::max(aspect, 1.), y = std::max(1 / aspect, 1.);
    camera.window = {-x, x, -y, y};
  }
  const Parameter* window = p.find("screenwindow", type::real);
  if (!window) return;
  if (window->size() != 4)
    return context.report(Finding::fallback, window->place, "\"screenwindow\" has {} values, not 4, and is left out",
                          window->size());
  const std::span<const float> edges = window->numbers(4);
  if (edges[0] == edges[1] || edges[2] == edges[3])
    throw Error(window->place, "\"screenwindow\" is empty; expected left, right, bottom and top");
  camera.window = {edges[0], edges[1], edges[2], edges[3]};
}

/// A lens system, as rays near its axis find it. Lengths are in millimetres.
struct ParaxialLens {
  double focal_length = 50;
  double pupil_diameter;  ///< Of the stop, seen from the front.
};

/// A lens file has a row for each surface, from the front: its radius of curvature (0 for the stop), the distance to
/// the next, the index behind it (0 for air) and its diameter. Rays that come in parallel are traced through these
/// by the y-nu method. None if the file describes no lens that converges.
std::optional<ParaxialLens> trace_lens_file(const std::filesystem::path& path, double stop_diameter) {
  std::string text(std::size_t{1} << 16, '\0');  // Real ones have a few hundred bytes.
  text.resize(std::ifstream(path).read(text.data(), std::ssize(text)).gcount());
  for (std::size_t comment = 0; (comment = text.find('#', comment)) != std::string::npos;)
    text.erase(comment, text.find('\n', comment) - comment);

  std::istringstream rows(text);
  double height = 1, bend = 0, index = 1, pupil = std::numeric_limits<double>::infinity();
  for (double radius = 0, distance = 0, behind = 0, diameter = 0; rows >> radius >> distance >> behind >> diameter;) {
    if (behind == 0) behind = 1;
    if (radius != 0) bend -= height * (behind - index) / radius;
    pupil = std::min(pupil, (radius == 0 ? std::min(diameter, stop_diameter) : diameter) / std::abs(height));
    height += distance * bend / behind;
    index = behind;
  }
  const double focal_length = -1 / bend;
  if (!(focal_length > 0.1 && focal_length < 1e5 && pupil > 0 && pupil < 1e5)) return {};
  return ParaxialLens{focal_length, pupil};
}

/// The thin lens with the focal length, pupil and exposure of a "realistic" one. pbrt takes scenes to be in metres.
void substitute_thin_lens(Context& context, const Parameters& p, float film_diagonal, RenderSettings& render) {
  ParaxialLens lens{.pupil_diameter = p.positive("aperturediameter", 1)};
  if (const Parameter* name = p.find("lensfile", type::string); name && !name->text().empty())
    if (const std::optional<std::filesystem::path> path = context.find_file(*name))
      lens = trace_lens_file(*path, lens.pupil_diameter).value_or(lens);
  context.unsupported(p.place, "Camera \"realistic\", drawn with a thin lens of {:.3g} mm at f/{:.2g}",
                      lens.focal_length, lens.focal_length / lens.pupil_diameter);

  Camera& camera = render.camera;
  camera.focus_distance = p.positive("focusdistance", 10);
  camera.lens_radius = lens.pupil_diameter / 2000;
  const double to_film = lens.focal_length / std::max(1 - lens.focal_length / (1000 * camera.focus_distance), 0.5);
  const double shorter_side =
      double{film_diagonal} * std::min(render.width, render.height) / std::hypot(render.width, render.height);
  camera.fov_degrees = degrees_across(shorter_side / 2 / to_film);

  // The film takes the irradiance from the pupil. v3's simple weighting leaves only a disk's share of its square.
  double exposure = std::numbers::pi / 4;
  if (!context.v3() || !p.boolean("simpleweighting", true)) {
    exposure *= std::pow(lens.pupil_diameter / to_film, 2);
    if (context.v3()) exposure *= std::abs(p.number("shutterclose", 1) - p.number("shutteropen", 0));
  }
  camera.exposure_scale = static_cast<float>(exposure);
  render.clamp /= camera.exposure_scale;
}

}  // namespace

void read_camera(Context& context, const std::string& kind, const Parameters& p, float film_diagonal,
                 RenderSettings& render) {
  Camera& camera = render.camera;
  camera.name = "camera";
  if (kind == "perspective") {
    const float half_fov = p.number("halffov", -1), fov = p.number("fov", 90);
    camera.fov_degrees = half_fov > 0 ? 2 * half_fov : fov;
    if (camera.fov_degrees <= 0 || camera.fov_degrees >= 180)
      throw Error(p.place, "\"fov\" is {}; expected between 0 and 180 degrees", camera.fov_degrees);
    read_lens_and_window(context, p, camera);
  } else if (kind == "orthographic") {
    read_lens_and_window(context, p, camera);
    // With a lens, pbrt starts the rays of all pixels from one disk on the axis. That is a perspective view, whose
    // window lies on the plane of focus.
    if (camera.lens_radius > 0) {
      camera.fov_degrees = degrees_across(1 / camera.focus_distance);
    } else {
      camera.orthographic = 1;
    }
  } else if (kind == "environment" || kind == "spherical") {
    const bool equal_area = kind == "spherical" && p.choice("mapping", {"equalarea", "equirectangular"}) == 0;
    camera.panorama = equal_area ? Camera::Panorama::equal_area : Camera::Panorama::equirectangular;
    p.ignore({"lensradius", "focaldistance", "frameaspectratio", "screenwindow"});  // As pbrt does.
  } else if (kind == "realistic") {
    return substitute_thin_lens(context, p, film_diagonal, render);
  } else {
    return context.unsupported(p.place, "Camera {:?}, drawn in perspective", kind);
  }
  context.report_unused(p, "Camera", kind);
}

}  // namespace motu::pbrt
