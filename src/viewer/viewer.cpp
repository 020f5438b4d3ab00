#include "motu/viewer.h"

#include <algorithm>
#include <system_error>

#include "viewer/gate.h"
#include "viewer/scene_loader.h"
#include "viewer/session.h"
#include "viewer/web_files.h"

namespace motu {
namespace viewer {
namespace {

std::unique_ptr<HttpServer> listen_on(const std::string& address, std::optional<int> chosen_port) {
  // Not any free port: a tunnel or a bookmark should mostly find the viewer where it was.
  constexpr int first_port = 8700, last_port = 8799;
  for (int port = chosen_port.value_or(first_port);; ++port) {
    try {
      return std::make_unique<HttpServer>(address, port);
    } catch (const std::system_error& error) {
      if (error.code() == std::errc::address_not_available)
        throw Error("--address is \"{}\"; expected an address of this machine", address);
      if (chosen_port || port == last_port || error.code() != std::errc::address_in_use)
        throw Error("cannot listen on port {}: {}; --port 0 picks a free one", port, error.code().message());
    }
  }
}

std::string media_type(std::string_view name) {
  static const std::map<std::string, const char*> types{{".html", "text/html; charset=utf-8"},
                                                        {".js", "text/javascript; charset=utf-8"},
                                                        {".css", "text/css; charset=utf-8"},
                                                        {".svg", "image/svg+xml"},
                                                        {".png", "image/png"},
                                                        {".exr", "image/x-exr"}};
  const auto found = types.find(std::filesystem::path(name).extension());
  return found == types.end() ? "application/octet-stream" : found->second;
}

/// Safe in a header, and on any system's disks.
std::string download_stem(std::string stem) {
  stem.resize(std::min<std::size_t>(stem.size(), 100));
  std::ranges::replace_if(stem, [](unsigned char c) { return !std::isalnum(c) && c != '-'; }, '_');
  return stem.empty() ? "picture" : stem;
}

Json describe_displays() {
  Json displays = Json::array();
  for (const auto& [name, views] : ocio_displays()) displays.push_back({{"name", name}, {"views", views}});
  return displays;
}

/// With the names that empty ones stand for, as the page's menus have them.
void name_defaults(OcioNames& names) {
  for (const auto& [display, views] : ocio_displays()) {
    if (names.display.empty()) names.display = display;
    if (names.view.empty() && names.display == display && !views.empty()) names.view = views.front();
  }
}

ViewerOptions checked(ViewerOptions options) {
  ViewSettings::check(options);
  if (options.ocio) name_defaults(*options.ocio);
  return options;
}

}  // namespace
}  // namespace viewer

using namespace viewer;

struct Viewer::State {
  State(ViewerOptions given, EditFile file)
      : options(checked(std::move(given))),
        gate(options.address),
        server(listen_on(options.address, options.port)),
        port(server->port()),
        url(gate.url(port)),
        session(options, std::move(file), audience),
        loader(options, audience, [this](const LoadedScene& loaded) { install(loaded); }) {
    const Audience::Host host{[this](const std::string& type, const Json& request) { return answer(type, request); },
                              [this](int change) { session.count_watchers(change); }};
    server->start({.refuse = [this](const HttpRequest& request) { return gate.refuse(request); },
                   .get = [this](const HttpRequest& request) { return get(request.path); },
                   .converse = [this, host](WebSocket& socket) { audience.attend(socket, host); }});
  }

  void install(const LoadedScene& loaded) {
    session.install(loaded);
    // Reading the config would otherwise hold up the first picture.
    if (std::exchange(has_displays, true)) return;
    try {
      audience.publish({{"displays", describe_displays()}});
    } catch (const Error& error) {
      session.warn(Finding::fallback, error.what());
      audience.publish({{"displays", Json::array()}});
    }
  }

  Json answer(const std::string& type, const Json& request) {
    if (type == "reload") {
      loader.reload();
      return {{"result", Json::object()}};
    }
    Json reply = session.answer(type, request);
    if (type == "set" && request.value("lod", false)) loader.need_lod();
    return reply;
  }

  HttpResponse get(const std::string& path) {
    const std::string name = path == "/" ? "index.html" : path.substr(gate.token().size() + 2);
    if (name == "alive") return {204};
    if (name == "picture.png" || name == "picture.exr") return download(name);
    const auto file = web_files().find(name);
    if (file == web_files().end()) return {404, "The viewer has no such file.\n"};
    HttpResponse response{200, std::string(file->second), media_type(name)};
    if (constexpr std::string_view head = "<head>"; path == "/")
      response.body.insert(response.body.find(head) + head.size(), fmt::format(R"(<base href="{}/">)", gate.token()));
    return response;
  }

  HttpResponse download(const std::filesystem::path& name) {
    try {
      return {200, session.picture(name), media_type(name.native()),
              download_stem(SceneSource(options.scene).stem()) + name.extension().string()};
    } catch (const Error& error) {
      return {409, error.what()};
    }
  }

  const ViewerOptions options;
  const Gate gate;
  std::unique_ptr<HttpServer> server;
  const int port;
  const std::string url;
  bool has_displays = false;
  Audience audience;
  Session session;
  SceneLoader loader;
};

Viewer::Viewer(ViewerOptions options, EditFile file)
    : state_(std::make_unique<State>(std::move(options), std::move(file))) {}

Viewer::~Viewer() { stop(); }

int Viewer::port() const { return state_->port; }
const std::string& Viewer::url() const { return state_->url; }
bool Viewer::is_loading() const { return state_->loader.is_loading(); }
void Viewer::check() const { state_->loader.check(); }

std::optional<EditList> Viewer::stop() {
  state_->session.close();
  state_->server.reset();
  std::optional<EditList> unsaved = state_->session.save();
  state_->loader.stop();
  return unsaved;
}

}  // namespace motu
