#include "import/pbrt/transforms.h"

#include <cmath>

namespace motu::pbrt {
namespace {

constexpr std::size_t max_nesting = 100'000;

Vec3d triple(const Statement& statement, int first) {
  return {statement.numbers[first], statement.numbers[first + 1], statement.numbers[first + 2]};
}

/// From the world to a left-handed camera.
Transform look_at(const Statement& statement) {
  const Vec3d eye = triple(statement, 0), forward = normalize(triple(statement, 3) - eye);
  const Vec3d right = normalize(cross(triple(statement, 6), forward));
  const Transform camera_from_world = Transform{{right, cross(forward, right), forward}, eye}.inverse();
  if (!camera_from_world.is_finite())
    throw Error(statement.place,
                "LookAt gives no direction; expected a target away from the eye, and an up vector across the view");
  return camera_from_world;
}

Transform rotation(const Statement& statement) {
  const Vec3d axis = triple(statement, 1);
  if (statement.numbers[0] == 0) return {};  // Exporters write this with any axis, or none.
  if (axis == Vec3d{0, 0, 0}) throw Error(statement.place, "the axis is 0 0 0; expected a direction");
  return Transform::rotate(statement.numbers[0], axis);
}

}  // namespace

void Transforms::replace(const Transform& transform) {
  for (int key = 0; key < 2; ++key)
    if (state_.active[key]) state_.keys[key] = transform;
}

void Transforms::concatenate(const Transform& transform) {
  for (int key = 0; key < 2; ++key)
    if (state_.active[key]) state_.keys[key] = state_.keys[key] * transform;
}

Transform Transforms::from_matrix(const Statement& statement) {
  const std::array<double, 16>& m = statement.numbers;
  const Transform affine{{triple(statement, 0), triple(statement, 4), triple(statement, 8)}, triple(statement, 12)};
  // Matrices that an exporter has inverted carry rounding errors here.
  if (std::abs(m[3]) + std::abs(m[7]) + std::abs(m[11]) > 1e-6 * std::abs(m[15]))
    context_.unsupported(statement.place, "projective transform, drawn as affine");
  return m[15] == 1 ? affine : Transform{affine.linear * (1 / m[15]), affine.translation / m[15]};
}

void Transforms::execute(const Statement& statement) {
  const std::string& name = statement.names[0];
  switch (statement.directive) {
    case Directive::identity:
      return replace({});
    case Directive::transform:
      return replace(from_matrix(statement));
    case Directive::concat_transform:
      return concatenate(from_matrix(statement));
    case Directive::translate:
      return concatenate(Transform::translate(triple(statement, 0)));
    case Directive::scale:
      return concatenate(Transform::scale(triple(statement, 0)));
    case Directive::rotate:
      return concatenate(rotation(statement));
    case Directive::look_at:
      return concatenate(look_at(statement));
    case Directive::coordinate_system:
      named_[name] = state_.keys;
      return;
    case Directive::coord_sys_transform:
      if (const auto system = named_.find(name); system != named_.end())
        state_.keys = system->second;
      else
        context_.report(Finding::fallback, statement.place, "the coordinate system {:?} is not defined", name);
      return;
    case Directive::active_transform:
      if (!is_one_of(name, {"All", "StartTime", "EndTime"}))
        throw Error(statement.place, "found {:?}; expected All, StartTime or EndTime", name);
      state_.active = {name != "EndTime", name != "StartTime"};
      return;
    case Directive::transform_times:
      start_time_ = statement.numbers[0];
      return;
    default:
      return;
  }
}

Transform Transforms::begin_camera() {
  return (named_["camera"] = {state_.keys[0].inverse(), state_.keys[1].inverse()})[0];
}

void Transforms::begin_world() {
  state_ = {};
  named_["world"] = state_.keys;
}

void Transforms::push(const Place& place) {
  if (stack_.size() == max_nesting)
    throw Error(place, "blocks nest too deeply; expected at most {} levels", max_nesting);
  stack_.push_back(state_);
}

void Transforms::pop() {
  state_ = stack_.back();
  stack_.pop_back();
}

}  // namespace motu::pbrt
