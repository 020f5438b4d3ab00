#include "edit/edit_calls.h"

#include "scene/scene_data.h"

namespace motu {
namespace {

class NotingSink final : public SceneSink {
 public:
  NotingSink(SceneSink& next, CallNotes& notes) : next_(next), notes_(notes) {}

  TextureId add_texture(const Texture& texture) override { return pass<&SceneSink::add_texture>(texture); }
  MaterialId add_material(const Material& material, std::string_view name) override {
    return pass<&SceneSink::add_material>(material, name);
  }
  void add_light(const Light& light) override { pass<&SceneSink::add_light>(light); }
  ObjectId add_object(std::string_view name) override { return pass<&SceneSink::add_object>(name); }
  void close_object(ObjectId object) override { pass<&SceneSink::close_object>(object); }
  void keep_object(ObjectId object, double uses) override { pass<&SceneSink::keep_object>(object, uses); }
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& transform, const Appearance& appearance) override {
    pass<&SceneSink::add_mesh>(parent, mesh, transform, appearance);
  }
  void add_curves(ObjectId parent, const Curves& curves, const Transform& transform,
                  const Appearance& appearance) override {
    pass<&SceneSink::add_curves>(parent, curves, transform, appearance);
  }
  void add_sphere(ObjectId parent, double radius, const Transform& transform, const Appearance& appearance) override {
    pass<&SceneSink::add_sphere>(parent, radius, transform, appearance);
  }
  void add_disk(ObjectId parent, double radius, const Transform& transform, const Appearance& appearance) override {
    pass<&SceneSink::add_disk>(parent, radius, transform, appearance);
  }
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& transform,
                      const Appearance& appearance) override {
    pass<&SceneSink::add_revolution>(parent, revolution, transform, appearance);
  }
  void add_instance(ObjectId parent, ObjectId object, TransformKeys keys, const InstanceControls& controls) override {
    pass<&SceneSink::add_instance>(parent, object, keys, controls);
  }

 private:
  template <auto method, class... Arguments>
  std::invoke_result_t<decltype(method), SceneSink&, const Arguments&...> pass(const Arguments&... arguments) {
    const auto note = notes_.note<calls::Call<method>>(arguments...);
    return (next_.*method)(arguments...);
  }

  SceneSink& next_;
  CallNotes& notes_;
};

template <class Callee>
void make_on(Callee& callee, const calls::Any& any) {
  std::visit(
      [&](const auto& call) {
        if constexpr (requires { call.make(callee); }) {
          call.make(callee);
        } else {
          throw std::logic_error("an edit's calls are out of order");
        }
      },
      any);
}

}  // namespace

Scene with_follower(const Scene& scene, std::shared_ptr<const SceneFollower> follower) {
  const auto data = std::make_shared<SceneData>(scene.data());
  data->follower = std::move(follower);
  return Scene(data);
}

CallNotes::CallNotes(const Scene& scene)
    : follower_(scene.data().follower), log_(follower_ ? follower_->begin_edit() : nullptr) {}

CallNotes::Fill CallNotes::noting(const Fill& fill) {
  if (!log_) return std::cref(fill);
  return [this, &fill](SceneSink& sink) {
    struct Surfacing {
      int &depth, before = std::exchange(depth, 0);
      ~Surfacing() { depth = before; }
    } const surfacing{depth_};
    NotingSink noting_sink(sink, *this);
    fill(noting_sink);
    log_->add(calls::EndAssembly{});
  };
}

Scene CallNotes::commit(const Scene& next) { return log_ ? with_follower(next, log_->commit(next)) : next; }

void make_calls(const std::function<std::optional<calls::Any>()>& next, SceneEdit& edit) {
  while (const std::optional<calls::Any> call = next()) {
    const auto* assembly = std::get_if<calls::BeginAssembly>(&*call);
    if (!assembly) {
      make_on(edit, *call);
      continue;
    }
    const auto fill = [&](SceneSink& sink) {
      for (calls::Any inner = next().value(); !std::holds_alternative<calls::EndAssembly>(inner);
           inner = next().value())
        make_on(sink, inner);
    };
    Diagnostics told_already;
    edit.add_assembly(std::string(std::get<0>(assembly->arguments)), fill, told_already);
  }
}

}  // namespace motu
