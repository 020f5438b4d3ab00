// Carries out a pbrt scene's statements in order, keeping the state that they share.
#include <algorithm>
#include <utility>

#include "import/pbrt/objects.h"
#include "import/pbrt/options.h"
#include "import/pbrt/scene_files.h"
#include "import/pbrt/shapes.h"
#include "import/pbrt/transforms.h"
#include "motu/import.h"

namespace motu::pbrt {
namespace {

constexpr std::size_t max_defaults = 1000;
/// Like a coordinate system, this bears only on a world that looks it up.
constexpr const char* subsurface_lookup = "\nwhether subsurface scattering is heeded";

}  // namespace

class Importer {
 public:
  Importer(const std::filesystem::path& scene, Dialect dialect, Diagnostics& diagnostics, InputLog& log,
           std::size_t chunk_bytes)
      : files_(scene, log, chunk_bytes), context_(files_, dialect, diagnostics) {}

  PbrtPreamble read_preamble() {
    PbrtPreamble preamble;
    while (stage_ == Stage::options) {
      Statement* statement = reader_.next();
      if (!statement) {
        if (!context_.lacks_scene_file())
          throw Error(Location{files_.scene().string()}, "there is no scene; expected WorldBegin");
        begin_world();
        break;
      }
      last_place_ = statement->place;
      if (is_in_its_block(*statement)) execute(*statement);
      if (stage_ == Stage::world && files_.depth() == 1 && !files_.innermost()->tokens->is_compressed())
        preamble.world_start = {statement->offset, statement->place.line};
    }
    preamble.settings = options_.settings();
    preamble.settings.inputs = files_.take_names();
    preamble.state = fingerprint();
    preamble.coordinate_systems = transforms_.fingerprints();
    append_bytes_of(preamble.coordinate_systems[subsurface_lookup], context_.heeds_subsurface);
    return preamble;
  }

  PbrtWorld read_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log) {
    context_.begin_world(sink, diagnostics, log);
    files_.begin_world(log);
    for (add_plain_instances(); Statement* statement = reader_.next(); add_plain_instances()) {
      last_place_ = statement->place;
      if (stage_ == Stage::ended) {
        if (statement->directive == Directive::world_begin) {
          context_.unsupported(statement->place, "a second WorldBegin, left out");
          break;
        }
        if (statement->block == Block::world)
          context_.report(Finding::note, statement->place, "what follows WorldEnd is ignored");
        continue;
      }
      if (is_in_its_block(*statement)) execute(*statement);
    }
    finish();
    PbrtWorld world{transforms_.names_from_before_world(), options_.later_seed(), files_.take_names()};
    if (context_.has_met_subsurface) world.coordinate_systems.insert(subsurface_lookup);
    world.inputs.insert(world.inputs.end(), context_.files_found().begin(), context_.files_found().end());
    return world;
  }

 private:
  enum class Stage : std::uint8_t { options, world, ended };

  /// What `AttributeBegin` saves besides the transform. It owns nothing, so that saving it is one small copy.
  struct Attributes {
    ShapeAttributes shape;
    ColorSpace color_space = ColorSpace::srgb;
    std::size_t defaults = 0;  ///< How many of `defaults_` hold.
  };

  struct Scope {
    Directive opener;
    Place place;
    Attributes outer;
    std::size_t texture_names, material_names;
  };

  /// From the `Attribute` directive.
  struct Default {
    std::string target;
    Parameter parameter;
  };

  /// A v4 shape whose material or textures come later in the file.
  struct WaitingShape {
    std::string kind;
    Parameters parameters;
    Transform transform;
    ShapeAttributes attributes;
  };

  /// All that the statements so far have left for those after `WorldBegin`, but for the coordinate systems.
  /// Checkpoints hold its digest, so a new part must add nothing while it is as earlier releases took it to be.
  std::string fingerprint() const {
    std::string bytes;
    const auto [inside, outside] = attributes_.shape.media;
    append_bytes_of(bytes,
                    std::array{context_.v3(), needs_world_end_, context_.lacks_scene_file(), context_.heeds_media,
                               inside != MediumInterface::none, outside != MediumInterface::none});
    append_bytes_of(bytes, context_.edge_length_scale);
    append_bytes_of(bytes, attributes_.color_space);
    for (const auto& [target, parameter] : std::span(defaults_).first(attributes_.defaults)) {
      bytes.append(target).append(1, parameter.is_extension ? '#' : '"');
      parameter.append_fingerprint(bytes);
    }
    if (context_.render_space != Context::RenderSpace::camera_world)
      append_bytes_of(bytes.append("\nspace"), context_.render_space);
    if (!media_.empty()) {
      append_bytes_of(bytes.append("\nmedia"), std::array{inside, outside, camera_medium_});
      media_.append_fingerprint(bytes);
    }
    return bytes;
  }

  /// Such blocks leave the state as it was, so they need not save it.
  void add_plain_instances() {
    if (stage_ != Stage::world || !transforms_.is_plain()) return;
    const Transform outer = transforms_.current().front();
    for (PlainInstance instance; reader_.accept(instance); last_place_ = instance.end)
      objects_.add_instance(instance.place, attributes_.shape.parent, instance.name,
                            instance.replaces ? instance.transform : outer * instance.transform, {});
  }

  bool is_in_its_block(const Statement& statement) {
    if (statement.block == Block::any || (statement.block == Block::world) == (stage_ == Stage::world)) return true;
    context_.mistake(statement.place, "{} is out of place; expected it {} WorldBegin", statement.keyword,
                     statement.block == Block::world ? "after" : "before the first");
    return false;
  }

  void execute(Statement& statement) {
    const std::string& name = statement.names[0];
    const Place& place = statement.place;
    switch (statement.directive) {
      case Directive::attribute_begin:
      case Directive::import:
        return open_scope(statement.directive, place);
      case Directive::attribute_end:
        return close_scope(Directive::attribute_begin, statement);
      case Directive::import_end:
        return close_scope(Directive::import, statement);
      case Directive::transform_begin:
        return context_.v3() ? transforms_.push(place) : open_scope(Directive::attribute_begin, place);
      case Directive::transform_end:
        if (!context_.v3()) return close_scope(Directive::attribute_begin, statement);
        if (transforms_.depth() > scopes_.size()) return transforms_.pop();
        report_unmatched(statement);
        return;

      case Directive::object_begin:
        return begin_object(place, name);
      case Directive::object_end:
        return close_scope(Directive::object_begin, statement);
      case Directive::object_instance:
        return objects_.add_instance(place, attributes_.shape.parent, name, transforms_.current(),
                                     controls_.of_instance(statement.parameters));
      case Directive::shape:
        return add_or_keep_shape(name, parameters(statement, "shape"));
      case Directive::reverse_orientation:
        attributes_.shape.reversed = !attributes_.shape.reversed;
        return;

      case Directive::texture:
        return textures_.define(name, statement.names[1], statement.names[2], parameters(statement, "texture"));
      case Directive::material:
        attributes_.shape.material = materials_.define(name, parameters(statement, "material"));
        return;
      case Directive::make_named_material:
        return materials_.define_named(name, parameters(statement, "material"));
      case Directive::named_material:
        attributes_.shape.material = materials_.find(place, name).value_or(attributes_.shape.material);
        return;
      case Directive::light_source:
        if (transforms_.moves()) context_.report(Finding::note, place, "a moving light stays at its start, as in pbrt");
        return lights_.add(
            name, parameters(statement, "light"), attributes_.color_space,
            is_one_of(name, {"infinite", "distant"}) ? transforms_.for_directions() : transforms_.current().front());
      case Directive::area_light_source:
        attributes_.shape.light =
            lights_.read_area_light(name, parameters(statement, "light"), attributes_.color_space);
        return;
      case Directive::make_named_medium:
        return media_.define(name, parameters(statement, "medium"), transforms_.current().front());
      case Directive::medium_interface:
        attributes_.shape.media = {media_.find(name), media_.find(statement.names[1])};
        return;
      case Directive::attribute:
        return add_defaults(statement);
      case Directive::color_space:
        return set_color_space(statement);

      case Directive::camera: {
        const bool is_first = !std::exchange(camera_place_, place).file;
        camera_medium_ = attributes_.shape.media.outside;
        options_.set_camera(statement, transforms_.begin_camera(place));
        // Until it has a camera, v4 takes the space that it will render in for the world.
        if (!context_.v3() && is_first) media_.move_grids(transforms_.world_from_render());
        return;
      }
      case Directive::transform_times:
        return options_.set_transform_times(statement);
      case Directive::film:
        needs_world_end_ = context_.v3() && name == "image";
        return options_.set_film(statement, attributes_.color_space);
      case Directive::accelerator:
      case Directive::integrator:
      case Directive::pixel_filter:
      case Directive::sampler:
        return options_.set(statement);
      case Directive::option:
        return options_.set_option(statement);
      case Directive::world_begin:
        return begin_world();
      case Directive::world_end:
        stage_ = Stage::ended;
        return;
      default:
        return transforms_.execute(statement);
    }
  }

  void begin_world() {
    stage_ = Stage::world;
    options_.finish();
    transforms_.begin_world();
    context_.heeds_media = options_.integrator_has_media();
    context_.heeds_subsurface = options_.integrator_has_subsurface();
  }

  void open_scope(Directive opener, const Place& place) {
    transforms_.push(place);
    scopes_.push_back({opener, place, attributes_, textures_.names().mark(), materials_.names().mark()});
  }

  static std::string_view keyword_of(const Scope& scope) {
    if (scope.opener == Directive::import) return "Import";
    return scope.opener == Directive::object_begin ? "ObjectBegin" : "AttributeBegin";
  }

  void report_unmatched(const Statement& statement) {
    context_.report(Finding::fallback, statement.place, "{} closes nothing, and is ignored", statement.keyword);
  }

  void begin_object(const Place& place, const std::string& name) {
    if (context_.v3() && attributes_.shape.parent != ObjectId::world) {
      context_.mistake(place, "ObjectBegin ends the object before it; expected ObjectEnd first");
      end_object(place);
    }
    open_scope(Directive::object_begin, place);
    attributes_.shape.parent = objects_.begin(place, name);
  }

  void end_object(const Place& place) {
    if (attributes_.shape.parent == ObjectId::world)
      return context_.mistake(place, "ObjectEnd closes nothing; expected ObjectBegin before it");
    objects_.end(place, std::exchange(attributes_.shape.parent, ObjectId::world));
  }

  /// In v3 an object lasts until `ObjectEnd` whatever blocks end meanwhile, and either end closes either kind of block.
  void close_scope(Directive opener, const Statement& statement) {
    const bool none_open =
        scopes_.empty() || (scopes_.back().opener == Directive::import && opener != Directive::import);
    if (opener == Directive::object_begin && (context_.v3() || (!none_open && scopes_.back().opener == opener)))
      end_object(statement.place);
    else if (opener == Directive::object_begin && none_open)
      return context_.mistake(statement.place, "ObjectEnd closes nothing; expected ObjectBegin before it");
    if (none_open) return report_unmatched(statement);
    const Scope& scope = scopes_.back();
    if (scope.opener != opener && (!context_.v3() || opener == Directive::import))
      throw Error(statement.place, "found {}; expected the end of the {} at {}", statement.keyword, keyword_of(scope),
                  Location(scope.place).text());
    if (scope.opener != opener)
      context_.mistake(statement.place, "{} closes an {}", statement.keyword, keyword_of(scope));
    const ObjectId object = attributes_.shape.parent;
    attributes_ = scope.outer;
    if (context_.v3()) attributes_.shape.parent = object;
    if (context_.v3() && opener != Directive::import) {
      textures_.names().undo_to(scope.texture_names);
      materials_.names().undo_to(scope.material_names);
    }
    transforms_.pop();
    scopes_.pop_back();
  }

  /// The statement's parameters, in the current colour space and with the defaults for `target`.
  Parameters& parameters(Statement& statement, std::string_view target) const {
    for (Parameter& parameter : statement.parameters.list) parameter.color_space = attributes_.color_space;
    for (std::size_t i = attributes_.defaults; i-- > 0;)
      if (defaults_[i].target == target) statement.parameters.add_default(defaults_[i].parameter);
    return statement.parameters;
  }

  void add_defaults(Statement& statement) {
    const std::string& target = statement.names[0];
    if (!is_one_of(target, {"shape", "light", "material", "medium", "texture"}))
      throw Error(statement.place, "the target is {:?}; expected shape, light, material, medium or texture", target);
    defaults_.resize(attributes_.defaults);
    for (const Parameter& parameter : parameters(statement, "").list) {
      defaults_.push_back({target, parameter});
      defaults_.back().parameter.used = true;  // Not everything of a target has every parameter.
    }
    if (defaults_.size() > max_defaults)
      throw Error(statement.place, "too many Attribute parameters hold here; expected at most {}", max_defaults);
    attributes_.defaults = defaults_.size();
  }

  void set_color_space(const Statement& statement) {
    constexpr std::string_view names[] = {"srgb", "dci-p3", "rec2020", "aces2065-1"};
    const std::string name = lower_case(statement.names[0]);
    const std::string_view* known = std::ranges::find(names, name);
    if (known == std::end(names))
      return context_.report(Finding::fallback, statement.place,
                             "the colour space {:?} is ignored; expected srgb, dci-p3, rec2020 or aces2065-1", name);
    attributes_.color_space = static_cast<ColorSpace>(known - names);
  }

  void add_or_keep_shape(const std::string& kind, Parameters& parameters) {
    textures_.bind(parameters);
    ShapeAttributes shape = attributes_.shape;
    Transform transform = transforms_.current().front();
    if (transforms_.moves()) {
      shape.parent = objects_.carrier(parameters.place, shape.parent, transforms_.current());
      transform = {};
      if (shape.light && context_.v3() && transforms_.moves_in_pbrt()) {
        context_.report(Finding::note, parameters.place, "a moving shape does not emit in pbrt-v3");
        shape.light.reset();
      }
    }
    if (materials_.is_defined(shape.material) && textures_.are_defined(parameters) && media_.are_defined(shape.media))
      return shapes_.add(kind, parameters, transform, shape);
    waiting_shapes_.push_back({kind, parameters, transform, shape});
    objects_.hold_open(shape.parent);
  }

  void finish() {
    if (needs_world_end_ && stage_ != Stage::ended && !context_.lacks_scene_file())
      throw Error(last_place_,
                  "the scene stops here, and may be cut short; pbrt-v3 expects WorldEnd, unless --dialect v4 is meant");
    if (context_.v3()) {
      objects_.hold_open(attributes_.shape.parent);
      // Its camera takes the medium that holds at the end, even in a block that is still open.
      camera_medium_ = attributes_.shape.media.outside;
      camera_place_ = last_place_;
    }
    for (; !scopes_.empty(); scopes_.pop_back()) {
      const Scope& scope = scopes_.back();
      if (scope.opener == Directive::import) continue;
      context_.mistake(scope.place, "this {} is never closed; expected its end", keyword_of(scope));
      if (scope.opener == Directive::object_begin && !context_.v3()) objects_.hold_open(attributes_.shape.parent);
      attributes_ = scope.outer;
    }
    for (; !waiting_shapes_.empty(); waiting_shapes_.pop_front()) {
      const WaitingShape& shape = waiting_shapes_.front();
      shapes_.add(shape.kind, shape.parameters, shape.transform, shape.attributes);
    }
    media_.surround_camera(camera_place_, camera_medium_);
    objects_.finish(last_place_);
    controls_.report_unmatched_channels();
  }

  SceneFiles files_;
  Context context_;
  StatementReader reader_{files_, &context_};
  Options options_{context_};
  Transforms transforms_{context_};
  CurveBatch curves_{context_};
  Objects objects_{context_, curves_};
  Controls controls_{context_};
  Colors colors_{context_};
  Textures textures_{context_, colors_, transforms_};
  Materials materials_{context_, colors_, textures_};
  Lights lights_{context_, colors_, textures_, controls_};
  NamedMedia media_{context_, colors_};
  Shapes shapes_{context_, textures_, materials_, controls_, curves_, media_};

  Stage stage_ = Stage::options;
  bool needs_world_end_ = false;
  Place last_place_, camera_place_;
  int camera_medium_ = MediumInterface::none;
  Attributes attributes_;
  std::vector<Scope> scopes_;
  std::vector<Default> defaults_;
  std::deque<WaitingShape> waiting_shapes_;
};

}  // namespace motu::pbrt

namespace motu {

std::string PbrtPreamble::bearing_on_world(const std::set<std::string>& used) const {
  std::string bytes;
  const auto append = [&](const std::string& part) {
    bytes.append(std::to_string(part.size())).append(1, ':').append(part);
  };
  append(state);
  for (const std::string& name : used) {
    const auto system = coordinate_systems.find(name);
    append(system == coordinate_systems.end() ? std::string() : system->second);
  }
  return bytes;
}

SceneSettings PbrtWorld::complete(SceneSettings settings) const {
  if (seed) settings.render.seed = *seed;
  settings.inputs.insert(settings.inputs.end(), inputs.begin(), inputs.end());
  return settings;
}

struct PbrtImport::State : pbrt::Importer {
  using Importer::Importer;
  PbrtPreamble preamble;
};

PbrtImport::PbrtImport(const std::filesystem::path& path, Diagnostics& diagnostics, InputLog& log,
                       std::optional<PbrtDialect> dialect)
    : PbrtImport(path, diagnostics, log, Tuning{}, dialect) {}

PbrtImport::PbrtImport(const std::filesystem::path& path, Diagnostics& diagnostics, InputLog& log, const Tuning& tuning,
                       std::optional<PbrtDialect> dialect) {
  const pbrt::DialectGuess guess = dialect ? pbrt::DialectGuess{*dialect, true} : pbrt::detect_dialect(path, log);
  if (!guess.certain)
    diagnostics.report(Finding::note, {path.string()},
                       std::string("the dialect is unclear, and is taken to be pbrt-") + name_of(guess.dialect) +
                           "; say which with --dialect, or with Film \"image\" for v3 or Film \"rgb\" for v4");
  state_ = std::make_unique<State>(path, guess.dialect, diagnostics, log, tuning.chunk_bytes);
  state_->preamble = state_->read_preamble();
}

PbrtImport::~PbrtImport() = default;

const PbrtPreamble& PbrtImport::preamble() const { return state_->preamble; }

PbrtWorld PbrtImport::read_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log) {
  return state_->read_world(sink, diagnostics, log);
}

SceneSettings import_pbrt(const std::filesystem::path& path, SceneSink& sink, Diagnostics& diagnostics, InputLog& log,
                          std::optional<PbrtDialect> dialect) {
  PbrtImport scene(path, diagnostics, log, dialect);
  return scene.read_world(sink, diagnostics, log).complete(scene.preamble().settings);
}

}  // namespace motu
