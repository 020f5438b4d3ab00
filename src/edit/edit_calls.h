// The calls of a `SceneEdit` as values, so that another process can make them on its copy of the scene.
#pragma once
#include <exception>
#include <tuple>
#include <utility>
#include <variant>

#include "motu/scene_edit.h"

namespace motu {
namespace calls {

/// What its arguments borrow, it borrows too.
template <auto method>
struct Call;
template <class Result, class Class, class... Arguments, Result (Class::*method)(Arguments...)>
struct Call<method> {
  using Callee = Class;
  std::tuple<std::remove_cvref_t<Arguments>...> arguments;

  void make(Callee& callee) const {
    // Copied, since Clang 22 crashes on the template's own parameter within the lambda.
    std::apply([&callee, member = method](const auto&... each) { (callee.*member)(each...); }, arguments);
  }
};

/// Chooses among overloads by their first parameter.
template <class First, class Result, class... Rest>
constexpr auto on(Result (SceneEdit::*method)(First, Rest...)) {
  return method;
}

using AddTexture = Call<&SceneEdit::add_texture>;
using SetTextures = Call<&SceneEdit::set_textures>;
using AddMaterial = Call<&SceneEdit::add_material>;
using SetMaterial = Call<on<MaterialId>(&SceneEdit::set_material)>;
using SetShapeColors = Call<&SceneEdit::set_shape_colors>;
using AddLight = Call<&SceneEdit::add_light>;
using SetLight = Call<&SceneEdit::set_light>;
using RemoveLight = Call<on<LightId>(&SceneEdit::remove)>;
using SetCamera = Call<&SceneEdit::set_camera>;
using AddObject = Call<&SceneEdit::add_object>;
using RemoveObject = Call<on<ObjectId>(&SceneEdit::remove)>;
using AddInstance = Call<&SceneEdit::add_instance>;
using MoveInstance = Call<on<const InstancePath&>(&SceneEdit::set_transform)>;
using SetControls = Call<&SceneEdit::set_controls>;
using RemoveInstance = Call<on<const InstancePath&>(&SceneEdit::remove)>;
using AddShape = Call<&SceneEdit::add_shape>;
using ReplaceShape = Call<&SceneEdit::replace>;
using RemoveShape = Call<on<ShapeId>(&SceneEdit::remove)>;
using MoveShape = Call<on<ShapeId>(&SceneEdit::set_transform)>;
using SetShapeMaterial = Call<on<ShapeId>(&SceneEdit::set_material)>;
using SetVisibility = Call<&SceneEdit::set_visibility>;
using SetLitBy = Call<&SceneEdit::set_lit_by>;
using SetEmission = Call<&SceneEdit::set_emission>;

/// The calls of the assembly's sink come between these two.
struct BeginAssembly {
  std::tuple<std::string_view> arguments;
};
struct EndAssembly {
  std::tuple<> arguments;
};

using Any = std::variant<AddTexture, SetTextures, AddMaterial, SetMaterial, SetShapeColors, AddLight, SetLight,
                         RemoveLight, SetCamera, AddObject, RemoveObject, AddInstance, MoveInstance, SetControls,
                         RemoveInstance, AddShape, ReplaceShape, RemoveShape, MoveShape, SetShapeMaterial,
                         SetVisibility, SetLitBy, SetEmission, BeginAssembly, EndAssembly,
                         Call<&SceneSink::add_texture>, Call<&SceneSink::add_material>, Call<&SceneSink::add_light>,
                         Call<&SceneSink::add_object>, Call<&SceneSink::close_object>, Call<&SceneSink::keep_object>,
                         Call<&SceneSink::add_mesh>, Call<&SceneSink::add_curves>, Call<&SceneSink::add_sphere>,
                         Call<&SceneSink::add_disk>, Call<&SceneSink::add_revolution>, Call<&SceneSink::add_instance>>;

}  // namespace calls

class SceneFollower;

/// Keeps the calls of one edit.
class CallLog {
 public:
  CallLog() = default;
  CallLog(const CallLog&) = delete;
  CallLog& operator=(const CallLog&) = delete;
  virtual ~CallLog() = default;

  virtual void add(calls::Any call) = 0;
  /// `cut` drops what was added after a `mark`.
  virtual std::size_t mark() const = 0;
  virtual void cut(std::size_t mark) noexcept = 0;
  /// The last call. The edit has made `next`, whose follower this returns.
  virtual std::shared_ptr<const SceneFollower> commit(const Scene& next) = 0;
};

/// Stands for the copies that other processes keep of one version of a scene, which go when it does.
class SceneFollower {
 public:
  SceneFollower() = default;
  SceneFollower(const SceneFollower&) = delete;
  SceneFollower& operator=(const SceneFollower&) = delete;
  virtual ~SceneFollower() = default;

  virtual std::unique_ptr<CallLog> begin_edit() const = 0;
};

/// The same version of the scene.
Scene with_follower(const Scene& scene, std::shared_ptr<const SceneFollower> follower);

/// Tells a scene's follower of an edit's calls. It does nothing for a scene that has none.
class CallNotes {
 public:
  /// It lasts as long as its call, which it takes back if that throws.
  class [[nodiscard]] Note {
   public:
    Note(CallNotes& notes, std::optional<std::size_t> mark) : notes_(notes), mark_(mark) { ++notes.depth_; }
    ~Note() {
      --notes_.depth_;
      if (mark_ && std::uncaught_exceptions() > exceptions_) notes_.log_->cut(*mark_);
    }
    Note(const Note&) = delete;
    Note& operator=(const Note&) = delete;

   private:
    CallNotes& notes_;
    std::optional<std::size_t> mark_;
    int exceptions_ = std::uncaught_exceptions();
  };
  using Fill = std::function<void(SceneSink&)>;

  explicit CallNotes(const Scene& scene);

  /// Calls that are made within another are left out, since it will make them again.
  template <class Call>
  Note note(const auto&... arguments) {
    if (!log_ || depth_ > 0) return {*this, std::nullopt};
    const std::size_t mark = log_->mark();
    log_->add(Call{{arguments...}});
    return {*this, mark};
  }
  /// `fill`, with its sink's calls noted. `fill` must outlive the result.
  Fill noting(const Fill& fill);
  /// `next`, with a follower if the edited scene had one.
  Scene commit(const Scene& next);

 private:
  std::shared_ptr<const SceneFollower> follower_;  ///< Keeps the copies that the calls will be made on.
  std::unique_ptr<CallLog> log_;
  int depth_ = 0;
};

/// Makes on `edit` the calls that `next` gives, until it gives none. Each may borrow until the one after it is asked
/// for.
void make_calls(const std::function<std::optional<calls::Any>()>& next, SceneEdit& edit);

}  // namespace motu
