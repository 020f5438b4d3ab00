#include "viewer/session.h"

#include <algorithm>

#include "motu/image_io.h"
#include "viewer/shell_words.h"

namespace motu::viewer {
namespace {

/// No more frames than this are sent while a picture converges.
constexpr double pass_seconds = 0.08;

bool are_same(const Diagnostics& a, const Diagnostics& b) {
  return std::ranges::equal(a.entries(), b.entries(), {}, &Diagnostics::Entry::message, &Diagnostics::Entry::message);
}

}  // namespace

Session::Session(const ViewerOptions& options, EditFile file, Audience& audience)
    : options_(options),
      audience_(audience),
      first_edits_(file.edits()),
      saver_(
          std::move(file), options.edits_note, audience,
          [this] {
            const std::lock_guard lock(mutex_);
            return edits_->edits();
          },
          options.say),
      frames_(audience,
              [this](const std::vector<std::string>& warnings) {
                const std::lock_guard lock(mutex_);
                render_warnings_ = warnings;
                audience_.publish({{"warnings", describe_warnings()}});
              }),
      renderer_(
          {.longest_pass_seconds = pass_seconds,
           .first_hit_cache = options.first_hit_cache,
           .farm = options.farm,
           .on_frame = [this](std::shared_ptr<const ProgressiveFrame> frame) { frames_.submit(std::move(frame)); },
           .on_mask = [this](const std::shared_ptr<const HighlightMask>& mask) { frames_.submit(*mask); },
           .on_sample = [this](std::uint64_t tag, const RenderStats& stats) { frames_.submit(tag, stats); }}) {
  renderer_.set_paused(true);
  if (options.ocio) display_ = ocio_view(*options.ocio, own_findings_);
  set_look(options.exposure_stops, options.ocio);
}

void Session::install(const LoadedScene& loaded) {
  validate(loaded.settings.render);
  const std::lock_guard lock(mutex_);
  if (viewpoint_) {
    edits_->reload(*loaded.scene);
    viewpoint_->reload(loaded.settings, edits_->scene());
  } else {
    edits_.emplace(*loaded.scene, first_edits_);
    viewpoint_.emplace(options_, loaded.settings, edits_->scene());
  }
  ++generation_;
  cache_ = loaded.cache;
  load_findings_ = loaded.findings;
  edits_->report_problems(edit_findings_ = {});
  if (selected_) selected_->picked_facts = Json::array();
  const Json selection = describe_selection();
  audience_.publish({{"scene", describe_scene()},
                     {"camera", viewpoint_->describe_camera()},
                     {"settings", viewpoint_->settings().describe()},
                     {"selection", selection},
                     {"edits", edits_->status()},
                     {"warnings", describe_warnings()}});
  show(true);
}

Json Session::answer(const std::string& type, const Json& request) {
  const std::lock_guard lock(mutex_);
  if (!viewpoint_) throw Error("there is no scene yet");
  Json result = dispatch(type, request);
  return {{"view", frames_.view()}, {"result", std::move(result)}};
}

Json Session::dispatch(const std::string& type, const Json& request) {
  if (type == "edit") return edit([&] { return edits_->apply(request); });
  if (type == "undo") return edit([&] { return Json{{"done", edits_->undo()}}; });
  if (type == "redo") return edit([&] { return Json{{"done", edits_->redo()}}; });
  if (type == "rows") return edits_->rows(request);
  if (type == "search") return edits_->search(request);
  if (type == "locate") return edits_->locate(Member(request, "target").json());
  if (type == "describe") return edits_->describe(Member(request, "target").json());
  if (type == "markers") return edits_->markers();
  if (type == "pick") return pick_at(request);
  if (type == "command") return command();
  if (type == "save_camera") {
    Camera camera = viewpoint_->render_settings().camera;
    camera.name = Member(request, "name").text();
    return edit([&] { return edits_->save_camera(camera); });
  }
  if (type == "camera") {
    viewpoint_->change_camera(request, edits_->scene());
    show(true);
    audience_.publish({{"camera", viewpoint_->describe_camera()}});
  } else if (type == "set") {
    set(request);
  } else if (type == "select") {
    select(Member(request, "ref").json());
  } else {
    Member(request, "type").refuse("a request of the viewer's protocol");
  }
  return Json::object();
}

Json Session::edit(const std::function<Json()>& change) {
  const std::uint64_t revision = edits_->revision(), version = edits_->scene().version();
  const auto start = std::chrono::steady_clock::now();
  Json result = change();
  result["seconds"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (edits_->revision() != revision) saver_.note_change();
  if (edits_->scene().version() != version) {
    viewpoint_->follow_cameras(edits_->scene());
    show(true);
  }
  Json sections{{"scene", describe_scene()},
                {"camera", viewpoint_->describe_camera()},
                {"selection", describe_selection()},
                {"edits", edits_->status()}};
  Diagnostics problems;
  edits_->report_problems(problems);
  if (!are_same(problems, edit_findings_)) {
    edit_findings_ = std::move(problems);
    sections["warnings"] = describe_warnings();
  }
  audience_.publish(sections);
  return result;
}

void Session::set(const Json& request) {
  const ViewSettings before = viewpoint_->settings();
  ViewSettings settings = before;
  settings.change(request);
  DisplayEncoder display = settings.transform ? display_ : nullptr;
  std::optional<OcioNames> transform;
  if (const auto& names = settings.transform)
    transform = {names->display, names->view, options_.ocio.value_or(OcioNames()).working_space};
  if (transform && settings.transform != before.transform) {
    display = ocio_view(*transform, own_findings_);
    audience_.publish({{"warnings", describe_warnings()}});
  }
  viewpoint_->change_settings(settings);
  display_ = std::move(display);
  if (settings.sampling != before.sampling) show(true);
  if (settings.exposure != before.exposure || settings.transform != before.transform) {
    set_look(settings.exposure, transform);
    if (options_.farm) show(false);
  }
  audience_.publish({{"settings", settings.describe()}, {"camera", viewpoint_->describe_camera()}});
}

Json Session::pick_at(const Json& request) {
  const Member selects(request, "select");
  const bool should_select = selects.is_given() && selects.flag();
  const double x = Member(request, "x").number(0, 1), y = Member(request, "y").number(0, 1);
  const std::optional<Pick> hit = pick(edits_->scene(), viewpoint_->render_settings(), x, y);
  if (!hit) {
    if (should_select) select(nullptr);
    return nullptr;
  }
  const Json description = edits_->describe(*hit);
  if (should_select) select(description.at("target"), description.at("facts"));
  return {{"position", json_of(hit->position)},
          {"depth", hit->depth},
          {"primitive", hit->primitive},
          {"face", hit->face},
          {"ref", description.at("target")}};
}

void Session::select(const Json& target, const Json& picked_facts) {
  selected_ =
      target.is_null() ? std::nullopt : std::optional(Selected{edits_->describe(target).at("target"), picked_facts});
  show(false);
  audience_.publish({{"selection", describe_selection()}});
}

Json Session::describe_selection() {
  if (!selected_) return nullptr;
  Json description;
  try {
    description = edits_->describe(selected_->target);
  } catch (const Error&) {  // An edit or a reload has taken it away.
    selected_.reset();
    return nullptr;
  }
  Json& facts = description["facts"];
  for (const Json& picked : selected_->picked_facts)
    if (std::ranges::none_of(facts, [&](const Json& fact) { return fact.at("label") == picked.at("label"); }))
      facts.push_back(picked);
  return description;
}

void Session::set_look(float exposure_stops, const std::optional<OcioNames>& transform) {
  look_ = {exposure_stops, transform};
  frames_.set_look({exposure_stops, display_}, look_);
}

void Session::show(bool is_new) {
  const Scene& scene = edits_->scene();
  const RenderSettings& settings = viewpoint_->render_settings();
  if (is_new)
    tag_ = frames_.begin_view(
        {viewpoint_->describe_camera(), {settings.width, settings.height}, scene.summary().bytes.packed()});
  renderer_.show({scene, settings, selected_ ? edits_->highlight(selected_->target) : std::nullopt, tag_,
                  downloads_ == 0 ? std::optional(look_) : std::nullopt});
}

Json Session::command() const {
  std::vector<std::string> words = viewpoint_->arguments();
  if (edits_->edits().size() > 0) words.insert(words.end(), {"--edits", saver_.path().string()});
  const auto stops = [](const Diagnostics::Entry& entry) {
    return entry.kind != Finding::note && entry.kind != Finding::fallback;
  };
  if (std::ranges::any_of(load_findings_.entries(), stops) || std::ranges::any_of(edit_findings_.entries(), stops))
    words.emplace_back("--keep-going");
  const std::string options = shell_line(words);
  return {{"options", options}, {"command", shell_line({"motu", "render", options_.scene}) + ' ' + options}};
}

Json Session::describe_scene() const {
  const SceneSummary& summary = edits_->scene().summary();
  const SceneSummary::Bytes& bytes = summary.bytes;
  Json scene{{"generation", generation_},
             {"lower", json_of(summary.lower)},
             {"upper", json_of(summary.upper)},
             {"cache", name_of(cache_)},
             {"counts",
              {{"instances", summary.instanced.instances},
               {"triangles", summary.instanced.triangles},
               {"curve_segments", summary.instanced.curve_segments},
               {"materials", summary.materials},
               {"textures", summary.textures},
               {"lights", summary.lights}}},
             {"bytes",
              {{"nodes", bytes.nodes},
               {"geometry", bytes.geometry},
               {"attributes", bytes.attributes},
               {"instances", bytes.instances},
               {"textures", bytes.textures},
               {"lights", bytes.lights}}}};
  scene.update(viewpoint_->describe_scene());
  return scene;
}

Json Session::describe_warnings() const {
  constexpr std::size_t most_listed = 500;
  constexpr const char* kinds[] = {"note", "fallback", "unsupported", "missing_file", "damaged_file", "edit"};
  Json list = Json::array();
  std::size_t total = 0;
  const auto add = [&](const char* kind, const std::string& message, const Location& where, std::uint64_t count) {
    if (++total <= most_listed)
      list.push_back({{"kind", kind}, {"message", message}, {"where", where.text()}, {"count", count}});
  };
  for (const std::string& warning : render_warnings_) add("render", warning, {}, 1);
  for (const bool notes : {false, true})
    for (const Diagnostics* findings : {&edit_findings_, &own_findings_, &load_findings_})
      for (const auto& [kind, message, where, count] : findings->entries())
        if ((kind == Finding::note) == notes) add(kinds[static_cast<int>(kind)], message, where, count);
  return {{"total", total}, {"list", list}};
}

void Session::warn(Finding kind, const std::string& message) {
  const std::lock_guard lock(mutex_);
  own_findings_.report(kind, {}, message);
  audience_.publish({{"warnings", describe_warnings()}});
}

void Session::count_watchers(int change) {
  const std::lock_guard lock(watchers_mutex_);
  watchers_ += change;
  renderer_.set_paused(watchers_ == 0);
}

std::string Session::picture(const std::string& name) {
  const auto count_downloads = [&](int change) {
    const std::lock_guard lock(mutex_);
    if (!viewpoint_) throw Error("there is no scene yet");
    downloads_ += change;
    if (options_.farm) show(false);
    count_watchers(change);
  };
  count_downloads(+1);
  const std::optional<FrameStream::Still> still = frames_.wait_for_still(std::chrono::minutes(1));
  count_downloads(-1);
  if (!still) throw Error("this view has no picture of the full size yet");
  return encode_picture(name, *still->frame->picture, still->look);
}

}  // namespace motu::viewer
