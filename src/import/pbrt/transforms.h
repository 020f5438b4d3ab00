#pragma once
#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "import/pbrt/context.h"
#include "import/pbrt/statements.h"
#include "motu/transform.h"

namespace motu::pbrt {

/// pbrt's current transform, with its stack and its named coordinate systems.
class Transforms {
 public:
  explicit Transforms(Context& context) : context_(context) {}

  /// Carries out a directive that concerns transforms alone.
  void execute(const Statement& statement);
  /// Names the camera's coordinate system, and returns it.
  Transform begin_camera();
  void begin_world();

  void push(const Place& place);
  void pop();
  std::size_t depth() const { return stack_.size(); }

  /// At the start time.
  const Transform& current() const { return state_.keys[0]; }
  /// Whether what is placed now will have moved by this time.
  bool moves_by(double time) const {
    return state_.keys[0] != state_.keys[1] && time > start_time_ && current().is_finite();
  }

 private:
  using Keys = std::array<Transform, 2>;  ///< At the start and end times.
  struct State {
    Keys keys;
    std::array<bool, 2> active{true, true};
  };

  void replace(const Transform& transform);
  void concatenate(const Transform& transform);
  Transform from_matrix(const Statement& statement);

  Context& context_;
  State state_;
  std::vector<State> stack_;
  std::unordered_map<std::string, Keys> named_;
  double start_time_ = 0;
};

}  // namespace motu::pbrt
