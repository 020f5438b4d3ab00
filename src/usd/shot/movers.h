#pragma once
#include <deque>
#include <memory>
#include <unordered_map>

#include "usd/shot/animation.h"
#include "usd/shot/changes.h"
#include "usd/shot/stage_mask.h"
#include "usd/stage/gprim_reader.h"
#include "usd/stage/point_instancer.h"

namespace motu::usd {

/// Keeps what varies out of a still import, and lists it for the frames. The walk tells it of each prim that it is
/// about to add. Use from one thread at a time.
class Movers {
 public:
  using Role = UsdAnimation::Role;

  /// The references must outlive it.
  Movers(const UsdStage& stage, SceneSink& sink, StageLooks& looks, InputLog& log);

  /// What asks for a prototype's object: an instance, or an instancer for one of its prototypes.
  struct User {
    std::uint32_t scope;
    const UsdPrim *prim, *prototype = nullptr;
  };
  /// Before the object is filled. `is_inside` is as in `UsdAnimation::Origin`.
  void begin(Group& object, const User& user, bool is_inside);

  /// Whether each frame must read it anew, for its own sake or its materials'.
  bool is_read_anew(const Gprim& gprim);
  std::size_t varying_materials() const { return materials_.size(); }
  void read_anew(const UsdPrim& prim, Role role, Group& parent);
  /// Of a prim that shows `object`. Returns whether frames show its still part too, which the walk then must not.
  bool place(const UsdPrim& prim, const Inherited& own, const Group& object, Group& parent);
  /// Adds the points that never change to the sink. `own` has the instancer's own.
  void add_points(const Authored& authored, const Inherited& own, const Walk& walk, const PointInstancer::Show& show,
                  Group& parent);

  /// Whether cameras or render settings vary. It looks through the stage.
  bool survey_rig();
  /// After the walk and `survey_rig`. Asks the sink to keep the objects that frames show. Null if nothing varies.
  std::shared_ptr<UsdAnimation> finish();

 private:
  using Mover = UsdAnimation::Mover;
  using Scope = UsdAnimation::Scope;

  void record(Mover mover, Group& parent);
  std::uint32_t keep_origin(std::uint32_t scope, UsdAnimation& animation);
  std::uint32_t keep_scope(std::uint32_t scope, UsdAnimation& animation);

  const UsdStage& stage_;
  SceneSink& sink_;
  StageLooks& looks_;
  InputLog& log_;
  std::deque<Scope> scopes_{1};  ///< One for every object of a prototype, of which frames need few.
  std::unordered_map<std::uint32_t, std::uint32_t> kept_scopes_{{0, 0}};
  std::unordered_map<SdfPath, LookChange, SdfPath::Hash> look_changes_;
  std::vector<std::pair<std::string, MaterialId>> materials_;
  StageMask mask_{stage_};
  bool changes_settings_ = false;
};

}  // namespace motu::usd
