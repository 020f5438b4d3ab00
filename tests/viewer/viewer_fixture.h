// The real `motu view`, on a small scene.
#pragma once
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <regex>
#include <thread>

#include "cli/program.h"
#include "client.h"
#include "motu/image_io.h"

namespace motu::testing {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

/// A ball in the middle of the picture and an instance of another beside it, under a white sky.
inline std::string ball_scene(
    const std::string& camera = R"(LookAt 0 0 -5  0 0 0  0 1 0 Camera "perspective" "float fov" 40)",
    const std::string& more = "") {
  return camera + R"(
Film "rgb" "integer xresolution" 48 "integer yresolution" 32
WorldBegin
LightSource "infinite"
MakeNamedMaterial "clay" "string type" "diffuse" "rgb reflectance" [0.6 0.3 0.1]
NamedMaterial "clay"
Shape "sphere"
ObjectBegin "pebble" Shape "sphere" "float radius" 0.4 ObjectEnd
AttributeBegin Translate 1.8 0.5 0 ObjectInstance "pebble" AttributeEnd
)" + more;
}

/// Where a viewer listens.
struct ViewerAddress {
  /// Waits for the URL on the viewer's standard output. Returns false if that has anything else.
  bool read(const std::function<std::string()>& out) {
    for (int tries = 0; !out().ends_with('\n') && tries < 6000; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const std::string line = out();
    std::smatch parts;
    if (!std::regex_match(line, parts, std::regex(R"(http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})\n)")))
      return false;
    port = std::stoi(parts[1]);
    token = parts[2];
    return true;
  }

  Client connect() const { return {port, token}; }
  Response get(const std::string& name) const { return http_get(port, fmt::format("/{}/{}", token, name)); }

  int port = 0;
  std::string token;
};

class RunningViewer : public Program, public ViewerAddress {
 public:
  RunningViewer(const fs::path& folder, const std::string& arguments, std::vector<std::string> variables = {})
      : Program(folder, "view --port 0 " + arguments, false, std::move(variables)) {
    if (!read([&] { return out(); })) throw std::runtime_error("no URL: " + out() + stop(SIGKILL).messages);
  }
};

class ViewerTest : public ::testing::Test {
 protected:
  ViewerTest() { folder_.write("ball.pbrt", ball_scene()); }
  /// A sanitizer's finding in the viewer changes its exit code.
  void TearDown() override {
    if (!viewer_ || viewer_->pid() == 0) return;
    const Outcome outcome = viewer_->stop(SIGTERM);
    EXPECT_EQ(outcome.code, 143) << outcome.messages;
  }

  RunningViewer& start(const std::string& options = "", std::vector<std::string> variables = {}) {
    const std::string samples = options.find("--spp") == std::string::npos ? " --spp 4" : "";
    return viewer_.emplace(folder_.path(), "ball.pbrt --no-browser " + options + samples, std::move(variables));
  }

  Image decode(const std::string& bytes, const char* name = "decoded.png") const {
    return read_image(folder_.write(name, bytes));
  }

  /// What `motu render` makes of the command that the viewer gives for its view, through a real shell.
  Image render_of(Client& client) const {
    const std::string command = client.result_of({{"type", "command"}})["command"];
    const fs::path script = folder_.write(
        "render.sh", fmt::format("cd {} && {}{} --no-cache -o render.png 2>render.log", folder_.path().string(),
                                 MOTU_PROGRAM, command.substr(std::string_view("motu").size())));
    // NOLINTNEXTLINE(bugprone-command-processor)
    if (std::system(("bash " + script.string()).c_str()) != 0)
      throw std::runtime_error(command + '\n' + contents(folder_.path() / "render.log"));
    return read_image(folder_.path() / "render.png");
  }

  /// The edit that gives "clay" a colour.
  static json paint(Client& client, const json& color) {
    const json target{{"material", "clay"}};
    const json fields = client.result_of({{"type", "describe"}, {"target", target}})["sections"][0]["fields"];
    const auto field = std::find_if(fields.begin(), fields.end(), [](const json& f) { return f["type"] == "color"; });
    return {{"type", "edit"},
            {"ops", json::array({{{"op", "set"}, {"target", target}, {"set", {{field->at("key"), color}}}}})}};
  }

  ScratchFolder folder_;
  std::optional<RunningViewer> viewer_;
};

inline json move_to(double x) {
  return {{"type", "camera"}, {"eye", {x, 1, -5}}, {"target", {0, 0, 0}}, {"up", {0, 1, 0}}};
}

}  // namespace motu::testing
