// Points whose light follows an image: `goniometric` and `projection`.
#include <cmath>
#include <numbers>

#include "import/pbrt/light_reader.h"

namespace motu::pbrt {
namespace {

using ProfileLayout = Shaping::Layout;

/// Made once for each image and way of reading it. Its v runs down the image.
TextureId profile_texture(const LightReader& light, const Parameter& file, const LightImage& map, bool is_grey,
                          LightProfiles& profiles) {
  const bool as_v3 = light.has_v3_image();
  const auto [known, is_new] = profiles.try_emplace({map.image.get(), as_v3, is_grey});
  if (!is_new) return known->second;
  if (!std::isfinite(map.mean([](const Rgb& color, const auto&) { return double{color.x} + color.y + color.z; })))
    throw Error(file.place, "{} has a texel that is NaN or infinite; expected finite numbers", file.text());
  const ImageTexture texture{.image = as_v3 ? resampled_as_in_v3(map.image, true) : map.image,
                             .encoding = map.encoding,
                             .mapping = {.scale = {1, -1}, .offset = {0, 1}},
                             .wrap = as_v3 ? ImageTexture::Wrap::repeat : ImageTexture::Wrap::clamp,
                             .channel = is_grey ? ImageTexture::Channel::average : ImageTexture::Channel::color,
                             .nearest = !as_v3};
  return known->second = light.context.send(file.place, [&](SceneSink& sink) { return sink.add_texture(texture); });
}

LightImage profile_image(const LightReader& light, const Parameter* file) {
  if (!file) return {};
  const std::shared_ptr<const Image> image = light.context.image(*file);
  return light.has_v3_image() ? LightImage{image} : LightImage::as_in_v4(image);
}

/// Of a cone about the z of `frame` that holds x and y from -1 to 1 at a z of 1.
float degrees_around(const Matrix3<double>& frame) {
  double widest = 0;
  for (const double x : {-1, 1}) {
    for (const double y : {-1, 1}) {
      const Vec3d corner = frame * Vec3d{x, y, 1};
      widest = std::max(widest, std::atan2(length(cross(corner, frame.z)), dot(corner, frame.z)));
    }
  }
  const double degrees = 1.001 * widest * 180 / std::numbers::pi;
  return degrees < 90 ? static_cast<float>(degrees) : 180;
}

}  // namespace

Light LightReader::goniometric(const Transform& world_from_light, LightProfiles& profiles) const {
  PointLight light{world_from_light.translation, scaled("I")};
  const Parameter* file = image_file();
  const LightImage map = profile_image(*this, file);
  if (!map.image) {
    light.intensity *= factor_for("power", 4 * std::numbers::pi);
    return light;
  }
  const bool lat_long = has_v3_image() || is_lat_long(map, *file);
  const Matrix3<double>& axes = world_from_light.linear;
  light.shaping = {.parent_from_beam = Matrix3<double>{axes.x, axes.z, axes.y}.as<float>(),  // The map's pole is +y.
                   .profile = profile_texture(*this, *file, map, !has_v3_image(), profiles),
                   .layout = lat_long ? ProfileLayout::lat_long : ProfileLayout::equal_area};
  light.intensity *= factor_for("power", [&] {
    return 4 * std::numbers::pi * map.mean([&](const Rgb& color, const Vector2<double>& place) {
      const double area = lat_long ? std::numbers::pi / 2 * std::sin(std::numbers::pi * place.y) : 1;
      return area * (double{color.x} + color.y + color.z) / 3;
    });
  });
  return light;
}

Light LightReader::projection(const Transform& world_from_light, LightProfiles& profiles) const {
  const bool as_v3 = has_v3_image();
  const float fov = p.positive("fov", as_v3 ? 45 : 90);
  if (!(fov < 180)) throw Error(p.place, "\"fov\" is {}; expected less than 180 degrees", fov);
  const Parameter* file = image_file();
  if (!file && !as_v3) throw Error(p.place, "the projection light has no image; expected \"string filename\"");
  const LightImage map = profile_image(*this, file);

  // The field of view spans the shorter side. v3 puts the image's top row at -y, and v4 at +y.
  const double aspect = map.image ? static_cast<double>(map.image->width) / map.image->height : 1;
  const double reach = std::tan(fov * std::numbers::pi / 360);
  const double half_width = reach * std::max(aspect, 1.), half_height = reach * std::max(1 / aspect, 1.);
  const Matrix3<double>& axes = world_from_light.linear;
  const Matrix3<double> frame{axes.x * half_width, axes.y * (as_v3 ? half_height : -half_height), axes.z};
  PointLight light{.position = world_from_light.translation,
                   .intensity = scaled("I"),
                   .shaping = {.parent_from_beam = frame.as<float>(),
                               .cone_degrees = degrees_around(frame),
                               .layout = ProfileLayout::slide}};
  if (!map.image) return light;
  light.shaping.profile = profile_texture(*this, *file, map, false, profiles);
  light.intensity *= factor_for("power", [&] {
    return 4 * half_width * half_height * map.mean([&](const Rgb& color, const Vector2<double>& place) {
      const double range = std::hypot((2 * place.x - 1) * half_width, (2 * place.y - 1) * half_height, 1.);
      return luminance(color) / (range * range * range);
    });
  });
  return light;
}

}  // namespace motu::pbrt
