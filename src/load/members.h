// What an archive holds of the public structs. Each binds all of its members, so that a new one cannot be forgotten.
#pragma once
#include "load/archive.h"
#include "motu/import.h"
#include "motu/load.h"
#include "usd/shot/animation.h"

namespace motu {

auto members_of(Is<Location> auto& location) {
  auto& [file, line] = location;
  return std::tie(file, line);
}

auto members_of(Is<Diagnostics::Entry> auto& entry) {
  auto& [kind, message, first_seen, count] = entry;
  return std::tie(kind, message, first_seen, count);
}

auto members_of(Is<SceneSummary> auto& summary) {
  auto& [unique, instanced, bytes, materials, textures, lights, lower, upper, moves, object_names] = summary;
  return std::tie(unique, instanced, bytes, materials, textures, lights, lower, upper, moves, object_names);
}

/// Without its texels.
auto members_of(Is<ImageTexture> auto& texture) {
  auto& [image, encoding, mapping, wrap, channel, nearest, scale, invert, source, wrap_v, layout] = texture;
  return std::tie(encoding, mapping, wrap, channel, nearest, scale, invert, wrap_v, layout);
}

auto members_of(Is<UdimTexture> auto& texture) {
  auto& [tiles, fallback, mapping] = texture;
  return std::tie(tiles, fallback, mapping);
}

/// Without its texels.
auto members_of(Is<PtexTexture> auto& texture) {
  auto& [file, encoding, scale, average, channel, nearest, contents] = texture;
  return std::tie(file, encoding, scale, average, channel, nearest);
}

auto members_of(Is<Camera> auto& camera) {
  auto& [name, world_from_camera, fov, fov_axis, window, lens_radius, focus, later_keys, open, close, orthographic,
         near_clip, far_clip, exposure_scale, panorama] = camera;
  return std::tie(name, world_from_camera, fov, fov_axis, window, lens_radius, focus, later_keys, open, close,
                  orthographic, near_clip, far_clip, exposure_scale, panorama);
}

auto members_of(Is<Bake> auto& bake) {
  auto& [mode, objects, copy, part, udim, ptex] = bake;
  return std::tie(mode, objects, copy, part, udim, ptex);
}

auto members_of(Is<RenderSettings> auto& settings) {
  auto& [width, height, crop, camera, filter, samples, time_limit, max_depth, integrator, light_selection, seed, clamp,
         film_scale, transparent, target, grey, texture_memory, despite_damage, layers, show, for_denoising, overscan,
         pixel_aspect, frame_number, film_colors, occlusion_distance, texture_footprint, regularize, force_diffuse,
         canvas, bake, lod, lod_bias] = settings;
  return std::tie(width, height, crop, camera, filter, samples, time_limit, max_depth, integrator, light_selection,
                  seed, clamp, film_scale, transparent, target, grey, texture_memory, despite_damage, layers, show,
                  for_denoising, overscan, pixel_aspect, frame_number, film_colors, occlusion_distance,
                  texture_footprint, regularize, force_diffuse, canvas, bake, lod, lod_bias);
}

auto members_of(Is<Product> auto& product) {
  auto& [name, file, render] = product;
  return std::tie(name, file, render);
}

auto members_of(Is<SceneSettings> auto& settings) {
  auto& [render, cameras, output, inputs, products] = settings;
  return std::tie(render, cameras, output, inputs, products);
}

auto members_of(Is<PbrtWorld> auto& world) {
  auto& [coordinate_systems, seed, inputs] = world;
  return std::tie(coordinate_systems, seed, inputs);
}

auto members_of(Is<DemoOptions> auto& options) {
  auto& [scale, seed, wind, dense, nested] = options;
  return std::tie(scale, seed, wind, dense, nested);
}

auto members_of(Is<SubdivisionRule> auto& rule) {
  auto& [level, pattern] = rule;
  return std::tie(level, pattern);
}

/// What bears on the result.
auto members_of(Is<RefinerOptions> auto& options) {
  auto& [rules, memory, texture_memory] = options;
  return std::tie(rules);
}

auto members_of(Is<Selection> auto& selection) {
  auto& [only, exclude] = selection;
  return std::tie(only, exclude);
}

auto members_of(Is<UsdAnimation::Points> auto& points) {
  auto& [prototypes, changing, choices] = points;
  return std::tie(prototypes, changing, choices);
}

auto members_of(Is<UsdAnimation::Mover> auto& mover) {
  auto& [path, role, parts, points] = mover;
  return std::tie(path, role, parts, points);
}

auto members_of(Is<UsdAnimation::Origin> auto& origin) {
  auto& [scope, user, prototype, is_inside] = origin;
  return std::tie(scope, user, prototype, is_inside);
}

auto members_of(Is<UsdAnimation::Scope> auto& scope) {
  auto& [origin, movers] = scope;
  return std::tie(origin, movers);
}

auto members_of(Is<UsdAnimation> auto& animation) {
  auto& [scopes, materials, mask, level, changes_settings, adds_default_lights] = animation;
  return std::tie(scopes, materials, mask, level, changes_settings, adds_default_lights);
}

}  // namespace motu
