#include "scenes/flattener.h"

#include <algorithm>
#include <numbers>
#include <optional>

#include "motu/error.h"
#include "motu/image_io.h"
#include "scenes/flat_curves.h"
#include "scenes/modelling.h"
#include "scenes/sky.h"

namespace motu::bench {
namespace {

constexpr std::size_t max_instances = 100'000'000;
constexpr int max_nesting = 8;
constexpr Rgb grey{0.3f, 0.3f, 0.3f};

Rgb mean_color(const ImageTexture& texture) {
  constexpr int steps = 32;
  const Image image = texture.image ? *texture.image : read_image(texture.source->file);
  Rgb sum{0, 0, 0};
  for (int i = 0; i < steps * steps; ++i) {
    const int x = i % steps * image.width / steps, y = i / steps * image.height / steps;
    for (int c = 0; c < 3; ++c) sum[c] += texture.encoding.to_linear(image.value(x, y, image.channels < 3 ? 0 : c));
  }
  return sum * (texture.scale / (steps * steps));
}

Appearance plain(const Appearance& appearance) {
  Appearance result{.material = appearance.material,
                    .reversed = appearance.reversed,
                    .visibility = appearance.visibility.any() ? Visibility{} : invisible};
  if (appearance.emission) result.emission = {appearance.emission->radiance, appearance.emission->two_sided};
  return result;
}

/// The quad of the two triangles that start at index `first`, if they share an edge.
std::optional<Quad> join_triangles(const Mesh& mesh, std::size_t first) {
  if (first + 6 > mesh.indices.size()) return {};
  const auto a = mesh.indices.subspan(first, 3), b = mesh.indices.subspan(first + 3, 3);
  const auto same = [&](std::uint32_t p, std::uint32_t q) {
    return mesh.positions[p] == mesh.positions[q] && (mesh.normals.empty() || mesh.normals[p] == mesh.normals[q]);
  };
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      if (same(a[(i + 1) % 3], b[(j + 2) % 3]) && same(a[(i + 2) % 3], b[(j + 1) % 3]))
        return Quad{a[i], a[(i + 1) % 3], b[j], a[(i + 2) % 3]};
  return {};
}

void append(FlatMesh& flat, const Mesh& mesh, const Transform& transform) {
  const auto base = std::uint32_t(flat.positions.size());
  const Matrix3<double> normal_map = transform.linear.cofactors();
  for (const Vec3f& p : mesh.positions) flat.positions.push_back(transform.point(p.as<double>()).as<float>());
  for (const Vec3f& n : mesh.normals) flat.normals.push_back(normalize(normal_map * n.as<double>()).as<float>());
  for (std::size_t i = 0; i < mesh.indices.size();) {
    const std::optional<Quad> pair = join_triangles(mesh, i);
    Quad quad = pair.value_or(Quad{mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2], mesh.indices[i + 2]});
    for (std::uint32_t& corner : quad) corner += base;
    flat.quads.push_back(quad);
    i += pair ? 6 : 3;
  }
}

/// Makes `camera` a centred, right-handed pinhole that keeps its width at any picture size. That may mirror its
/// picture.
FlatCamera flatten_camera(Camera& camera, double aspect) {
  constexpr double half_radians = std::numbers::pi / 360;
  const double half_width = camera.window ? (camera.window->right - camera.window->left) / 2
                            : camera.fov_axis == Camera::FovAxis::shorter ? std::max(aspect, 1.0)
                                                                          : 1;
  const double tan_half_width = half_width * std::tan(camera.fov_degrees * half_radians);
  camera = {.name = camera.name.empty() ? "default" : camera.name,
            .world_from_camera = camera.world_from_camera,
            .fov_degrees = std::atan(tan_half_width) / half_radians,
            .fov_axis = Camera::FovAxis::horizontal};
  Matrix3<double>& frame = camera.world_from_camera.linear;
  if (frame.determinant() > 0) frame.x = -frame.x;
  const Matrix3<float> axes = frame.as<float>();
  return {camera.name,       camera.world_from_camera.translation.as<float>(),
          normalize(axes.x), normalize(axes.y),
          normalize(axes.z), float(tan_half_width)};
}

}  // namespace

Rgb Flattener::color_of(const ColorInput& input) const {
  return input.texture == TextureId::none ? input.value : texture_colors_.at(std::size_t(input.texture));
}

TextureId Flattener::add_texture(const Texture& texture) {
  Rgb color = grey;
  if (const auto* image = std::get_if<ImageTexture>(&texture)) color = mean_color(*image);
  if (const auto* product = std::get_if<ProductTexture>(&texture)) color = color_of(product->a) * color_of(product->b);
  if (const auto* mix = std::get_if<MixTexture>(&texture)) color = (color_of(mix->a) + color_of(mix->b)) * 0.5f;
  texture_colors_.push_back(color);
  return TextureId(texture_colors_.size() - 1);
}

MaterialId Flattener::add_material(const Material& material, std::string_view name) {
  const auto base_color = [&]<class M>(const M& m) {
    if constexpr (requires { m.color; })
      return color_of(m.color);
    else if constexpr (requires { m.diffuse; })
      return color_of(m.diffuse);
    else if constexpr (!std::is_same_v<M, DielectricMaterial> && requires { color_of(m.reflectance); })
      return color_of(m.reflectance);
    else
      return grey;
  };
  Rgb color = std::visit(base_color, material);
  for (int c = 0; c < 3; ++c) color[c] = std::clamp(color[c], 0.f, 1.f);
  Material kept = DiffuseMaterial{{color}};
  FlatMaterial flat{color};
  if (const auto* m = std::get_if<PrincipledMaterial>(&material); m && reduction_ == Reduction::principled) {
    flat = {color,
            m->eta.value,
            m->roughness.value,
            m->metallic.value,
            m->sheen.value,
            m->sheen_tint.value,
            m->clearcoat.value,
            m->clearcoat_gloss.value,
            m->specular_transmission.value,
            m->diffuse_transmission.value,
            float(m->thin)};
    kept = PrincipledMaterial{.color{color},
                              .metallic{flat.metallic},
                              .eta{flat.eta},
                              .roughness{flat.roughness},
                              .sheen{flat.sheen},
                              .sheen_tint{flat.sheen_tint},
                              .clearcoat{flat.clearcoat},
                              .clearcoat_gloss{flat.clearcoat_gloss},
                              .specular_transmission{flat.specular_transmission},
                              .thin = m->thin,
                              .diffuse_transmission{flat.diffuse_transmission}};
  }
  const MaterialId id = next_.add_material(kept, name);
  materials_.resize(std::size_t(id) + 1);
  materials_.back() = flat;
  return id;
}

void Flattener::add_light(const Light& given) {
  Light light = given;
  const bool is_backdrop = std::visit([](auto& kind) { return std::exchange(kind.controls, {}).channels == 0; }, light);
  if (is_backdrop) return;
  if (const auto* sky = std::get_if<EnvironmentLight>(&light)) {
    if (sky->portal) throw Error("the scene cannot be flattened; expected skies without portals");
    // Principled materials are written as pbrt-v3, whose skies are lat-long.
    return next_.add_light(skies_.emplace_back(reduction_ == Reduction::principled ? *sky : as_equal_area(*sky)));
  }
  next_.add_light(light);
  if (const auto* sun = std::get_if<DistantLight>(&light))
    flat_.suns.push_back({normalize(sun->towards_light).as<float>(), sun->irradiance});
  if (const auto* point = std::get_if<PointLight>(&light)) {
    const Vec3f p = point->position.as<float>();
    flat_.lamps.push_back({{p, p, p}, 4 * luminance(point->intensity)});
  }
}

ObjectId Flattener::add_object(std::string_view name) {
  const ObjectId id = next_.add_object(name);
  flat_.objects.resize(std::size_t(id) + 1);
  children_.resize(flat_.objects.size());
  return id;
}

void Flattener::close_object(ObjectId object) { next_.close_object(object); }

void Flattener::add_lamp(const Mesh& mesh, const Transform& transform, const Appearance& appearance) {
  const auto corner = [&](std::size_t i) { return transform.point(mesh.positions[i].as<double>()).as<float>(); };
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
    const Vec3f a = corner(mesh.indices[i]), b = corner(mesh.indices[i + 1]), c = corner(mesh.indices[i + 2]);
    flat_.lamps.push_back({{a, b, c}, luminance(appearance.emission->radiance) * length(cross(b - a, c - a)) / 2});
  }
  const std::optional<Quad> quad = mesh.indices.size() == 6 ? join_triangles(mesh, 0) : std::nullopt;
  if (!quad || appearance.visibility.any() || appearance.emission->two_sided) return;
  const auto [a, b, c, d] = *quad;
  FlatPanel panel{corner(a), corner(b) - corner(a), corner(d) - corner(a), appearance.emission->radiance};
  if (length(panel.corner + panel.edge1 + panel.edge2 - corner(c)) > 1e-3f * length(panel.edge1)) return;
  if (appearance.reversed != (transform.linear.determinant() < 0)) std::swap(panel.edge1, panel.edge2);
  flat_.panels.push_back(panel);
}

void Flattener::add_mesh(ObjectId parent, const Mesh& given, const Transform& parent_from_mesh,
                         const Appearance& appearance) {
  const Mesh mesh{given.positions.first(given.vertex_count()), given.indices,
                  given.normals.first(std::min(given.normals.size(), given.vertex_count())), given.uvs, given.face_ids};
  next_.add_mesh(parent, mesh, parent_from_mesh, plain(appearance));
  if (appearance.emission && parent == ObjectId::world) add_lamp(mesh, parent_from_mesh, appearance);
  if (!appearance.visibility.any() || mesh.indices.empty()) return;

  // The peers are fastest with few geometries, so an object has one for each material.
  std::vector<FlatMesh>& meshes = flat_.objects.at(std::size_t(parent));
  const FlatMaterial& material = materials_.at(std::size_t(appearance.material));
  const auto alike = std::ranges::find_if(
      meshes, [&](const FlatMesh& m) { return m.material == material && m.normals.empty() == mesh.normals.empty(); });
  append(alike == meshes.end() ? meshes.emplace_back(FlatMesh{material}) : *alike, mesh, parent_from_mesh);
}

void Flattener::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                           const Appearance& appearance) {
  Model ball;
  ball.add_ball(12, [&](const Vec3d& direction) { return direction * radius; });
  add_mesh(parent, ball.mesh(), parent_from_sphere, appearance);
}

void Flattener::add_curves(ObjectId parent, const Curves& given, const Transform& parent_from_curves,
                           const Appearance& appearance) {
  if (reduction_ == Reduction::diffuse_meshes || !appearance.visibility.any()) return;
  Curves curves = given;
  curves.points = given.points.first(given.points.size() / given.keys);
  curves.keys = 1;
  if (curves.form == Curves::Form::round) curves.form = Curves::Form::flat;  // The peers' round curves are slow tubes.
  next_.add_curves(parent, curves, parent_from_curves, plain(appearance));

  const FlatMaterial& material = materials_.at(std::size_t(appearance.material));
  const auto alike = std::ranges::find_if(flat_.curves, [&](const FlatCurves& c) {
    return c.object == std::uint32_t(parent) && c.material == material && c.normals.empty() == curves.normals.empty();
  });
  append(alike == flat_.curves.end() ? flat_.curves.emplace_back(FlatCurves{std::uint32_t(parent), material}) : *alike,
         curves, parent_from_curves);
  has_curves_.insert(parent);
}

void Flattener::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                         const Appearance& appearance) {
  constexpr std::uint32_t sides = 48;
  std::vector<Vec3f> positions{{0, 0, 0}};
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < sides; ++i) {
    positions.push_back(Transform::rotate(360. * i / sides, {0, 0, 1}).point({radius, 0, 0}).as<float>());
    indices.insert(indices.end(), {0, 1 + i, 1 + (i + 1) % sides});
  }
  add_mesh(parent, {positions, indices}, parent_from_disk, appearance);
}

void Flattener::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                             const InstanceControls& /*controls*/) {
  next_.add_instance(parent, object, parent_from_object.front());
  children_.at(std::size_t(parent)).emplace_back(object, parent_from_object.front());
}

void Flattener::expand(ObjectId object, const Transform& world_from_object, int depth) {
  if (depth > max_nesting || flat_.instances.size() > max_instances)
    throw Error("the scene cannot be flattened; expected at most {} instances, nested at most {} deep", max_instances,
                max_nesting);
  if (!flat_.objects[std::size_t(object)].empty() || has_curves_.contains(object))
    flat_.instances.push_back(
        {world_from_object.linear.as<float>(), world_from_object.translation.as<float>(), std::uint32_t(object)});
  for (const auto& [child, transform] : children_[std::size_t(object)])
    expand(child, world_from_object * transform, depth + 1);
}

FlatScene Flattener::finish(SceneSettings& settings) {
  expand(ObjectId::world, {}, 0);
  flat_.sky = flatten_sky(skies_);
  const RenderSettings& own = settings.render;
  for (Camera& camera : settings.cameras)
    flat_.cameras.push_back(flatten_camera(camera, double(own.width) / own.height));
  settings.render = {.width = own.width,
                     .height = own.height,
                     .camera = settings.cameras.at(0),
                     .filter{.kind = Filter::Kind::box, .radius{0.5f, 0.5f}}};
  return std::move(flat_);
}

}  // namespace motu::bench
