#include "import/pbrt/transforms.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace motu::pbrt {
namespace {

constexpr std::size_t max_saved_keys = 1'000'000;

using Numbers = std::span<const double>;

Vec3d triple(Numbers numbers, int first) { return {numbers[first], numbers[first + 1], numbers[first + 2]}; }

/// From the world to a left-handed camera.
Transform view_transform(const Place& place, Numbers numbers, Context& context) {
  const Vec3d eye = triple(numbers, 0), forward = normalize(triple(numbers, 3) - eye);
  const Vec3d right = normalize(cross(triple(numbers, 6), forward));
  const Transform camera_from_world = Transform{{right, cross(forward, right), forward}, eye}.inverse();
  if (camera_from_world.is_finite()) return camera_from_world;
  context.mistake(place,
                  "LookAt gives no direction; expected a target away from the eye, and an up vector across the view");
  return {};
}

Transform rotation(const Place& place, Numbers numbers) {
  const Vec3d axis = triple(numbers, 1);
  if (numbers[0] == 0) return {};  // Exporters write this with any axis, or none.
  if (axis == Vec3d{0, 0, 0}) throw Error(place, "the axis is 0 0 0; expected a direction");
  return Transform::rotate(numbers[0], axis);
}

/// Matrices that an exporter has inverted carry rounding errors here.
bool is_projective(Numbers m) { return std::abs(m[3]) + std::abs(m[7]) + std::abs(m[11]) > 1e-6 * std::abs(m[15]); }

Transform from_matrix(Numbers m) {
  const Transform affine{{triple(m, 0), triple(m, 4), triple(m, 8)}, triple(m, 12)};
  return m[15] == 1 ? affine : Transform{affine.linear * (1 / m[15]), affine.translation / m[15]};
}

/// The keys of `outer * inner`: the fewest evenly spaced ones that include the times of both.
std::vector<Transform> compose(TransformKeys outer, TransformKeys inner) {
  const auto intervals_of = [](TransformKeys keys) { return std::max<std::size_t>(keys.size() - 1, 1); };
  const std::size_t intervals = std::lcm(intervals_of(outer), intervals_of(inner));
  if (intervals >= max_keys)
    throw Error("{} keys inside {} need {} in all; expected at most {}", inner.size(), outer.size(), intervals + 1,
                max_keys);
  const auto key = [&](TransformKeys keys, std::size_t i) {
    const std::size_t position = i * (keys.size() - 1);
    if (position % intervals == 0) return keys[position / intervals];
    return keys.at(static_cast<double>(i) / static_cast<double>(intervals));
  };
  std::vector<Transform> keys(intervals + 1);
  for (std::size_t i = 0; i <= intervals; ++i) keys[i] = key(outer, i) * key(inner, i);
  return keys;
}

}  // namespace

void Transforms::Motion::assign(std::vector<Transform> any_keys) {
  if (std::ranges::adjacent_find(any_keys, std::not_equal_to{}) == any_keys.end())
    *this = {.still = any_keys.front(), .projective = projective};
  else
    keys = std::move(any_keys);
}

Transform Transforms::step(const Statement& statement, Numbers numbers) {
  switch (statement.directive) {
    case Directive::transform:
    case Directive::concat_transform:
      if (is_projective(numbers)) state_.motion.projective = statement.place;
      return from_matrix(numbers);
    case Directive::translate:
      return Transform::translate(triple(numbers, 0));
    case Directive::scale:
      return Transform::scale(triple(numbers, 0));
    case Directive::rotate:
      return rotation(statement.place, numbers);
    case Directive::look_at:
      return view_transform(statement.place, numbers, context_);
    default:
      return {};
  }
}

std::vector<Transform> Transforms::steps(const Statement& statement) {
  std::vector<Transform> keys{step(statement, statement.numbers)};
  const Numbers later = statement.later_numbers;
  if (later.empty()) return keys;
  const std::size_t width = statement.number_count;
  if (later.size() % width || later.size() / width >= max_keys)
    throw Error(statement.place, "\"keys\" has {} values; expected {} for each of at most {} later keys", later.size(),
                width, max_keys - 1);
  for (std::size_t first = 0; first < later.size(); first += width)
    keys.push_back(step(statement, later.subspan(first, width)));
  return keys;
}

void Transforms::apply(const Statement& statement) {
  Motion& motion = state_.motion;
  const bool replaces = statement.directive == Directive::identity || statement.directive == Directive::transform;
  if (replaces && state_.active == Active::all) motion.projective.reset();
  const auto change = [&](Transform& key) {
    key = replaces ? step(statement, statement.numbers) : key * step(statement, statement.numbers);
  };
  if (state_.active != Active::all) {
    if (motion.keys.size() > 2 || !statement.later_numbers.empty())
      throw Error(statement.place, "only one end of a transform with \"keys\" is active; expected ActiveTransform All");
    if (!moves()) spare_keys_.assign(2, motion.still);
    std::vector<Transform> ends = std::exchange(moves() ? motion.keys : spare_keys_, {});
    change(ends[state_.active == Active::end]);
    motion.is_pbrts = true;
    motion.assign(std::move(ends));
  } else if (!moves() && statement.later_numbers.empty()) {
    change(motion.still);
  } else if (replaces) {
    motion.is_pbrts = false;
    motion.assign(steps(statement));
  } else {
    const std::vector<Transform> inner = steps(statement);
    motion.assign(at(statement.place, [&] { return compose(motion.view(), inner); }));
  }
}

TransformKeys Transforms::current() const {
  if (state_.motion.projective)
    context_.unsupported(*state_.motion.projective, "projective transform, drawn as affine");
  return state_.motion.view();
}

Transform Transforms::for_directions() const {
  const Transform first = state_.motion.view().front();
  return first.translation == Vec3d{0, 0, 0} ? first : current().front();
}

void Transforms::execute(const Statement& statement) {
  const std::string& name = statement.names[0];
  switch (statement.directive) {
    case Directive::coordinate_system:
      return define(statement.place, name, state_.motion);
    case Directive::coord_sys_transform:
      if (!defined_in_world_.contains(name)) from_before_world_.insert(name);
      if (const auto system = named_.find(name); system != named_.end())
        state_.motion = system->second;
      else
        context_.report(Finding::fallback, statement.place, "the coordinate system {:?} is not defined", name);
      return;
    case Directive::active_transform:
      if (!is_one_of(name, {"All", "StartTime", "EndTime"}))
        throw Error(statement.place, "found {:?}; expected All, StartTime or EndTime", name);
      state_.active = name == "All" ? Active::all : name == "StartTime" ? Active::start : Active::end;
      return;
    default:
      return apply(statement);
  }
}

void Transforms::count_saved_keys(const Place& place, const Motion& motion) {
  saved_keys_ += motion.keys.size();
  if (saved_keys_ > max_saved_keys)
    throw Error(place, "open blocks and coordinate systems hold too many keys; expected at most {}", max_saved_keys);
}

void Transforms::define(const Place& place, const std::string& name, const Motion& motion) {
  Motion& system = named_[name];
  saved_keys_ -= system.keys.size();
  count_saved_keys(place, motion);
  system = motion;
  defined_in_world_.insert(name);
}

std::vector<Transform> Transforms::begin_camera(const Place& place) {
  std::vector<Transform> keys;
  for (const Transform& key : current()) keys.push_back(key.inverse());
  Motion camera = state_.motion;
  camera.projective.reset();  // It has been reported.
  camera.assign(keys);
  define(place, "camera", camera);
  return camera_ = keys;
}

void Transforms::begin_world() {
  state_ = {};
  defined_in_world_.clear();
  from_before_world_.clear();
  define({}, "world", state_.motion);
}

Transform Transforms::world_from_render() {
  if (context_.render_space == Context::RenderSpace::world) return {};
  from_before_world_.insert("camera");
  if (camera_.empty()) return {};
  if (context_.render_space == Context::RenderSpace::camera) return camera_.front();
  return Transform::translate((camera_.front().translation + camera_.back().translation) * 0.5);
}

std::map<std::string, std::string> Transforms::fingerprints() const {
  std::map<std::string, std::string> all;
  for (const auto& [name, motion] : named_) {
    append_bytes_of(all[name], motion.is_pbrts);
    for (const Transform& key : motion.view()) append_bytes_of(all[name], key);
  }
  return all;
}

void Transforms::push(const Place& place) {
  if (stack_.size() == max_nesting)
    throw Error(place, "blocks nest too deeply; expected at most {} levels", max_nesting);
  count_saved_keys(place, state_.motion);
  stack_.push_back(state_);
}

void Transforms::pop() {
  if (moves()) spare_keys_.swap(state_.motion.keys);
  state_ = std::move(stack_.back());
  stack_.pop_back();
  saved_keys_ -= state_.motion.keys.size();
}

}  // namespace motu::pbrt
