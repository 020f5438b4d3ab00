#pragma once
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "import/pbrt/context.h"
#include "import/pbrt/statements.h"
#include "motu/motion.h"

namespace motu::pbrt {

/// pbrt's current transform, with its stack and its named coordinate systems.
class Transforms {
 public:
  explicit Transforms(Context& context) : context_(context) {}

  /// Carries out a directive that concerns transforms alone.
  void execute(const Statement& statement);
  /// Names the camera's coordinate system, and returns its keys.
  std::vector<Transform> begin_camera(const Place& place);
  void begin_world();
  /// From the space that pbrt-v4 renders in. Unless that is the world's, this looks up the camera's coordinate system.
  Transform world_from_render();
  /// Bytes that stand for each coordinate system so far.
  std::map<std::string, std::string> fingerprints() const;
  /// The names that were looked up since `begin_world`, before the world had defined them.
  const std::set<std::string>& names_from_before_world() const { return from_before_world_; }

  void push(const Place& place);
  void pop();
  std::size_t depth() const { return stack_.size(); }

  /// Lasts until the next call that is not const. Reports a projective matrix, which matters only once it is used.
  TransformKeys current() const;
  /// The first key, for what has only directions. Without a translation, a projective matrix does not change those.
  Transform for_directions() const;
  bool moves() const { return !state_.motion.keys.empty(); }
  /// Whether a block could be opened, and a matrix in it would give one still key.
  bool is_plain() const {
    return !moves() && !state_.motion.projective && state_.active == Active::all && stack_.size() < max_nesting;
  }
  /// False if it moves only by the keys in `#motu` comments.
  bool moves_in_pbrt() const { return state_.motion.is_pbrts; }

 private:
  static constexpr std::size_t max_nesting = 100'000;

  /// What stands still owns no memory, since large scenes copy it for each instance.
  struct Motion {
    Transform still;
    std::vector<Transform> keys;  ///< None, or several that differ.
    bool is_pbrts = false;
    std::optional<Place> projective;  ///< Of such a matrix, if one has gone into it.

    TransformKeys view() const { return keys.empty() ? TransformKeys(still) : TransformKeys(keys); }
    void assign(std::vector<Transform> any_keys);
  };
  enum class Active : std::uint8_t { all, start, end };
  struct State {
    Motion motion;
    Active active = Active::all;
  };

  /// What the statement's directive makes of one key's numbers.
  Transform step(const Statement& statement, std::span<const double> numbers);
  std::vector<Transform> steps(const Statement& statement);
  void apply(const Statement& statement);
  void define(const Place& place, const std::string& name, const Motion& motion);
  void count_saved_keys(const Place& place, const Motion& motion);

  Context& context_;
  State state_;
  std::vector<State> stack_;
  std::vector<Transform> camera_;      ///< Its keys.
  std::vector<Transform> spare_keys_;  ///< The memory of the last block that moved, for the next.
  std::unordered_map<std::string, Motion> named_;
  std::set<std::string> defined_in_world_, from_before_world_;
  std::size_t saved_keys_ = 0;  ///< In `stack_` and `named_`.
};

}  // namespace motu::pbrt
