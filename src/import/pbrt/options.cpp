#include "import/pbrt/options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numbers>

#include "import/pbrt/cameras.h"
#include "import/pbrt/film.h"
#include "motu/aim.h"
#include "shading/camera/camera_setup.h"

namespace motu::pbrt {
namespace {

/// pbrt's manual puts a type before the name, and its parser does not. It minds no capitals, dashes or underscores.
std::string option_name(const std::string& written) {
  std::string name = lower_case(written.substr(written.rfind(' ') + 1));
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  return name;
}

int samples_of(std::int64_t samples, const Place& place) {
  if (samples > INT32_MAX) throw Error(place, "there are {} samples a pixel; expected at most {}", samples, INT32_MAX);
  return static_cast<int>(samples);
}

}  // namespace

Options::Options(Context& context)
    : context_(context),
      film_{context.v3() ? "image" : "rgb"},
      camera_{"perspective"},
      filter_{context.v3() ? "box" : "gaussian"},
      integrator_{context.v3() ? "path" : "volpath"} {}

void Options::set(const Statement& statement) {
  const Choice choice{statement.names[0], statement.parameters};
  if (statement.directive == Directive::pixel_filter) filter_ = choice;
  if (statement.directive == Directive::integrator) integrator_ = choice;
  if (statement.directive == Directive::sampler) sampler_ = choice;
  if (statement.directive == Directive::sampler || statement.directive == Directive::accelerator)
    context_.report(Finding::note, statement.place, "{} {:?} is replaced by motu's own", statement.keyword,
                    choice.kind);
}

void Options::set_film(const Statement& statement, ColorSpace space) {
  film_ = {statement.names[0], statement.parameters};
  film_space_ = space;
}

void Options::set_camera(const Statement& statement, std::vector<Transform> world_from_camera) {
  if (!std::ranges::all_of(world_from_camera, &Transform::is_finite))
    throw Error(statement.place, "the camera's transform is singular or not finite; expected one that can be inverted");
  const auto mirrors = [](const Transform& key) { return key.linear.determinant() < 0; };
  if (std::ranges::adjacent_find(world_from_camera, std::not_equal_to{}, mirrors) != world_from_camera.end())
    throw Error(statement.place, "only some of the camera's keys mirror; expected all or none");
  camera_ = {statement.names[0], statement.parameters};
  Camera& camera = settings_.render.camera;
  camera.world_from_camera = world_from_camera.front();
  world_from_camera.erase(world_from_camera.begin());
  camera.later_keys = std::move(world_from_camera);
}

void Options::set_transform_times(const Statement& statement) {
  const double start = statement.numbers[0], end = statement.numbers[1];
  if (!std::isfinite(static_cast<float>(start)) || !std::isfinite(static_cast<float>(end)))
    throw Error(statement.place, "the times are {} and {}; expected finite numbers", start, end);
  if (!context_.v3() && !settings_.render.camera.later_keys.empty() && (start != start_time_ || end != end_time_))
    context_.unsupported(statement.place, "TransformTimes after a moving camera, applied to the camera too");
  start_time_ = start;
  end_time_ = end;
}

void Options::set_option(const Statement& statement) {
  const std::string name = option_name(statement.names[0]);
  const std::string& value = statement.names[1];
  if (name == "seed") {
    std::int64_t seed = 0;
    const char* end = value.data() + value.size();
    if (std::from_chars(value.data(), end, seed).ptr != end)
      throw Error(statement.place, "the seed is {:?}; expected an integer", value);
    later_seed_ = settings_.render.seed = static_cast<std::uint32_t>(seed);
  } else if (name == "displacementedgescale") {
    context_.edge_length_scale = std::strtof(value.c_str(), nullptr);
    if (!(context_.edge_length_scale > 0))
      throw Error(statement.place, "the edge scale is {:?}; expected a number over 0", value);
  } else if (is_one_of(name, {"disablepixeljitter", "disabletexturefiltering", "forcediffuse", "wavefront"})) {
    if (value != "true" && value != "false")
      throw Error(statement.place, "the option {} is {:?}; expected true or false", name, value);
    if (!finished_) {
      switches_[name] = value == "true";
    } else if (is_on(name) != (value == "true")) {
      context_.unsupported(statement.place, "Option {:?} after WorldBegin, left out", name);
    }
  } else if (name == "rendercoordsys") {
    if (!is_one_of(value, {"cameraworld", "camera", "world"}))
      throw Error(statement.place, "the option {} is {:?}; expected cameraworld, camera or world", name, value);
    using enum Context::RenderSpace;
    context_.render_space = value == "world" ? world : value == "camera" ? camera : camera_world;
  } else if (is_one_of(name, {"disablewavelengthjitter", "pixelstats", "msereferenceimage", "msereferenceout"})) {
    context_.report(Finding::note, statement.place, "Option {:?} is not used", name);
  } else {
    context_.report(Finding::fallback, statement.place, "Option {:?} is none of pbrt's, and is left out", name);
  }
}

bool Options::is_on(const std::string& option) const { return switches_.contains(option) && switches_.at(option); }

bool Options::integrator_has_subsurface() const {
  return is_on("wavefront") || integrator_.kind == "volpath" || (context_.v3() && integrator_.kind == "path");
}

bool Options::integrator_has_media() const {
  return is_on("wavefront") || is_one_of(integrator_.kind, {"volpath", "simplevolpath", "bdpt", "mlt"});
}

void Options::finish() {
  RenderSettings& render = settings_.render;
  const float shutter_seconds = read_shutter();
  read_film(context_, film_.kind, film_.parameters, film_space_, shutter_seconds, settings_);
  read_camera(context_, camera_.kind, camera_.parameters, film_.parameters.number("diagonal", 35), render);
  read_filter();
  read_sampler();
  read_integrator();
  if (is_on("disabletexturefiltering")) render.texture_footprint = 0;
  if (is_on("disablepixeljitter")) disable_jitter(render);
  render.force_diffuse = is_on("forcediffuse");
  settings_.cameras = {render.camera};
  later_seed_.reset();
  finished_ = true;
}

float Options::read_shutter() {
  const Parameters& p = camera_.parameters;
  double open = p.number("shutteropen", 0), close = p.number("shutterclose", 1);
  if (!context_.v3() && close <= open)
    throw Error(p.place, "the shutter opens at {} and closes at {}; expected it to close later",
                static_cast<float>(open), static_cast<float>(close));
  if (close < open) std::swap(open, close);
  // With no time between the keys, pbrt jumps from the first to the last. A very short move looks the same.
  const double shortest = 0x1p-16 * std::max(std::abs(open - start_time_), std::abs(close - start_time_));
  const double duration = end_time_ > start_time_ ? end_time_ - start_time_ : shortest;
  const auto scene_time = [&](double time) { return time == start_time_ ? 0 : (time - start_time_) / duration; };
  settings_.render.camera.shutter_open = scene_time(open);
  settings_.render.camera.shutter_close = scene_time(close);
  return static_cast<float>(close - open);
}

void Options::read_filter() {
  const Parameters& p = filter_.parameters;
  Filter& filter = settings_.render.filter;
  float radius = 2;
  if (filter_.kind == "box") {
    filter.kind = Filter::Kind::box;
    radius = 0.5f;
  } else if (filter_.kind == "triangle") {
    filter.kind = Filter::Kind::triangle;
  } else if (filter_.kind == "gaussian") {
    filter.kind = Filter::Kind::gaussian;
    filter.sigma = 1 / std::sqrt(2 * p.positive("alpha", 2));
    if (!context_.v3()) {
      filter.sigma = p.positive("sigma", filter.sigma);
      radius = 1.5f;
    }
  } else if (filter_.kind == "mitchell") {
    filter.kind = Filter::Kind::mitchell;
    filter.b = p.number("B", 1.f / 3);
    filter.c = p.number("C", 1.f / 3);
  } else if (filter_.kind == "sinc") {
    filter.kind = Filter::Kind::sinc;
    filter.tau = p.positive("tau", 3);
    radius = 4;
  } else {
    throw Error(p.place, "the filter is {:?}; expected box, triangle, gaussian, mitchell or sinc", filter_.kind);
  }
  filter.radius = {p.positive("xwidth", radius), p.positive("ywidth", radius)};
  if (!context_.v3()) filter.radius = {p.positive("xradius", filter.radius.x), p.positive("yradius", filter.radius.y)};
  at(p.place, [&] { return FilterStore(filter); });
  context_.report_unused(p, "PixelFilter", filter_.kind);
}

void Options::read_sampler() {
  const Parameters& p = sampler_.parameters;
  RenderSettings& render = settings_.render;
  if (sampler_.kind == "stratified") {
    render.samples_per_pixel =
        samples_of(std::int64_t{p.integer("xsamples", 4, 1)} * p.integer("ysamples", 4, 1), p.place);
  } else {
    render.samples_per_pixel =
        p.integer("pixelsamples", is_one_of(sampler_.kind, {"random", "independent"}) ? 4 : 16, 1);
  }
  render.seed = p.integer("seed", static_cast<int>(render.seed), INT32_MIN);
  const bool is_regular = sampler_.kind == "stratified" && !p.boolean("jitter", true);
  const bool is_centred = context_.v3() && sampler_.kind == "halton" && p.boolean("samplepixelcenter", false);
  if ((is_regular && render.samples_per_pixel == 1) || is_centred) {
    // v3 spreads a sample over the pixels within its filter's radius. In v4 the filter only places it.
    if (!context_.v3() || std::max(render.filter.radius.x, render.filter.radius.y) < 1) {
      render.filter = Filter::pixel_centre();
    } else {
      context_.report(Finding::fallback, p.place,
                      "samples at the centres of pixels are spread over the filter instead");
    }
  }
  p.ignore({"dimensions", "randomization"});
  context_.report_unused(p, "Sampler", sampler_.kind);
}

void Options::read_occlusion() {
  const Parameters& p = integrator_.parameters;
  RenderSettings& render = settings_.render;
  render.integrator = Integrator::occlusion;
  p.ignore({"cossample"});
  if (context_.v3()) {
    // v3 leaves the cosine's integral in, and sends many rays from each hit.
    render.film_scale *= std::numbers::pi_v<float>;
    render.clamp /= std::numbers::pi_v<float>;
    const std::int64_t hits = (p.integer("nsamples", 64, 1) - 1) / occlusion_rays + 1;
    render.samples_per_pixel = samples_of(hits * render.samples_per_pixel, p.place);
  } else {
    render.occlusion_distance = p.positive("maxdistance", render.occlusion_distance);
  }
}

int Options::read_max_depth() {
  const Parameters& p = integrator_.parameters;
  constexpr int endless_depth = 4096;  // No path goes further.
  const int depth = p.integer("maxdepth", 5, INT32_MIN);
  if (depth >= 0) return depth;
  // Scenes converted from Mitsuba have -1. Some of v4's integrators stop only at a depth that equals the limit.
  const bool is_endless = !context_.v3() && !is_on("wavefront") &&
                          is_one_of(integrator_.kind, {"path", "simplepath", "lightpath", "randomwalk"});
  context_.report(Finding::fallback, p.place, "\"maxdepth\" is {}, which for this integrator means {}", depth,
                  is_endless ? "no limit" : "no bounces");
  return is_endless ? endless_depth : 0;
}

void Options::read_integrator() {
  const Parameters& p = integrator_.parameters;
  const std::string& kind = integrator_.kind;
  RenderSettings& render = settings_.render;
  render.max_depth = read_max_depth();
  read_sampled_pixels(context_, p, render);
  if (kind == "ambientocclusion") {
    read_occlusion();
  } else if (is_one_of(kind, {"whitted", "directlighting"})) {  // They differ only in how they sample the lights.
    render.integrator = Integrator::whitted;
    render.max_depth = std::max(render.max_depth, 1);  // What the camera sees is always lit.
    p.ignore({"strategy"});
  } else if (is_one_of(kind, {"bdpt", "mlt", "sppm", "simplepath", "simplevolpath", "randomwalk", "lightpath"})) {
    context_.report(Finding::note, p.place, "Integrator {:?} is replaced by path tracing", kind);
    // These two have no use for the sampler's count.
    if (kind == "mlt") render.samples_per_pixel = p.integer("mutationsperpixel", 100, 1);
    if (kind == "sppm" && context_.v3())
      render.samples_per_pixel = p.integer("iterations", p.integer("numiterations", 64, 1), 1);
    p.ignore({"samplelights", "samplebsdf", "visualizestrategies", "visualizeweights", "bootstrapsamples", "chains",
              "largestepprobability", "sigma", "photonsperiteration", "imagewritefrequency", "radius", "seed"});
  } else if (kind != "path" && kind != "volpath") {
    return context_.unsupported(p.place, "Integrator {:?}, replaced by path tracing", kind);
  }
  if (!context_.v3() && is_one_of(kind, {"path", "volpath", "bdpt", "mlt"}))
    render.regularize = p.boolean("regularize", false);
  p.ignore({"rrthreshold", "lightsamplestrategy", "lightsampler"});
  context_.report_unused(p, "Integrator", kind);
}

}  // namespace motu::pbrt
