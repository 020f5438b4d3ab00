// Saving edits, and reloading scenes.
#include "viewer_fixture.h"

namespace motu::testing {
namespace {

class Files : public ViewerTest {
 protected:
  static void wait_for_generation(Client& client, int generation) {
    client.wait_until(
        [&] { return client.state["scene"]["generation"] >= generation && client.state["load"]["stage"] == "ready"; });
  }
  static void wait_for_failure(Client& client) {
    client.wait_until([&] { return client.state["load"]["stage"] == "failed"; });
  }

  const std::string camera_ = R"(LookAt 0 0 -5  0 0 0  0 1 0 Camera "perspective" "float fov" 40)";
  const std::string big_ball_ = R"(Shape "sphere" "float radius" 1.5)";
};

TEST_F(Files, EditsAreSavedAsTheyAreMadeAndRenderAppliesThem) {
  Client client = start().connect();
  const std::string plain = client.converged().payload;
  EXPECT_FALSE(fs::exists(folder_.path() / "ball.edits.json"));
  client.result_of(paint(client, {0, 0, 1}));
  client.wait_until([&] { return client.state["saving"]["file"].is_string(); });
  EXPECT_TRUE(fs::equivalent(client.state["saving"]["file"].get<std::string>(), folder_.path() / "ball.edits.json"));
  EXPECT_NE(client.converged().payload, plain);
  EXPECT_EQ(decode(client.frame.payload).texels, render_of(client).texels);
  EXPECT_EQ(contents(folder_.path() / "ball.pbrt"), ball_scene());
}

TEST_F(Files, AnInterruptSavesAndTheNextStartClobbersNothing) {
  const auto paint_and_quit = [&](const std::string& options, const json& color) {
    Client client = start(options).connect();
    client.converged();
    json state = client.state;
    client.result_of(paint(client, color));
    EXPECT_EQ(viewer_->stop(SIGINT).code, 130);
    return state;
  };
  paint_and_quit("", {0.125, 0, 0});
  json next = paint_and_quit("", {0.375, 0, 0});
  EXPECT_EQ(next["edits"]["entries"], 0);
  EXPECT_THAT(next["saving"]["note"].dump(), HasSubstr("ball.edits.json"));
  EXPECT_THAT(contents(folder_.path() / "ball.edits.json"), HasSubstr("0.125"));
  EXPECT_THAT(contents(folder_.path() / "ball.edits-2.json"), HasSubstr("0.375"));

  EXPECT_EQ(paint_and_quit("--edits ball.edits.json", {0.625, 0, 0})["edits"]["entries"], 1);
  EXPECT_THAT(contents(folder_.path() / "ball.edits.json"), HasSubstr("0.625"));
}

TEST_F(Files, AClosedTerminalSavesTheEdits) {
  const auto inherited = std::signal(SIGHUP, SIG_DFL);  // The tests may run under nohup.
  Client client = start().connect();
  std::signal(SIGHUP, inherited);
  client.converged();
  client.result_of(paint(client, {0.125, 0, 0}));
  EXPECT_EQ(viewer_->stop(SIGHUP).code, 129);
  EXPECT_THAT(contents(folder_.path() / "ball.edits.json"), HasSubstr("0.125"));
}

TEST_F(Files, AnEditFileThatCannotBeCreatedIsRefusedAtOnce) {
  const Outcome outcome = Program(folder_.path(), "view ball.pbrt --no-browser --port 0 --edits no/e.json").finish();
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.messages, HasSubstr("no/e.json: cannot write this file: its folder does not exist"));
}

TEST_F(Files, TwoViewersOnOneFileLoseNothing) {
  const RunningViewer other(folder_.path(), "ball.pbrt --no-browser --spp 1 --edits shared.json");
  Client first = other.connect(), second = start("--edits shared.json").connect();
  for (const auto& [client, red] : {std::pair{&first, 0.125}, {&second, 0.375}}) {
    client->converged();
    client->result_of(paint(*client, {red, 0, 0}));
    client->wait_until([&saving = client->state["saving"]] { return saving["file"].is_string(); });
  }
  EXPECT_THAT(contents(folder_.path() / "shared.json"), HasSubstr("0.125"));
  EXPECT_THAT(contents(second.state["saving"]["file"].get<std::string>()), HasSubstr("0.375"));
  EXPECT_THAT(second.state["saving"]["note"].dump(), HasSubstr("shared.json"));
}

TEST_F(Files, AFailureToSaveIsShownAndTriedAgainAndRescuedAtExit) {
  fs::create_directory(folder_.path() / "later");
  Client client = start("--edits later/edits.json", {"XDG_STATE_HOME=" + folder_.path().string()}).connect();
  client.converged();
  EXPECT_THAT(client.state["saving"]["note"].dump(), HasSubstr("There is no later/edits.json yet"));
  fs::remove(folder_.path() / "later");
  client.result_of(paint(client, {0.125, 0, 0}));
  client.wait_until([&] { return client.state["saving"]["error"].is_string(); });
  fs::create_directory(folder_.path() / "later");
  client.wait_until([&] { return client.state["saving"]["error"].is_null(); });
  EXPECT_THAT(contents(folder_.path() / "later/edits.json"), HasSubstr("0.125"));

  fs::remove_all(folder_.path() / "later");
  client.result_of(paint(client, {0.375, 0, 0}));
  EXPECT_THAT(viewer_->stop(SIGTERM).messages, HasSubstr("motu/ball.edits.json"));
  EXPECT_THAT(contents(folder_.path() / "motu/ball.edits.json"), HasSubstr("0.375"));
}

TEST_F(Files, ThePageWorksAndAnInterruptEndsItWhileItLoads) {
  RunningViewer viewer(folder_.path(), "demo:0.1 --no-browser --no-cache --threads 1");
  Client client = viewer.connect();
  client.wait_until([&] { return client.state["load"]["stage"] == "reading"; });
  EXPECT_THAT(client.ask(move_to(1)).value("error", ""), HasSubstr("no scene yet"));
  EXPECT_EQ(viewer.get("picture.png").status, 409);
  const Outcome outcome = viewer.stop(SIGINT);
  EXPECT_EQ(outcome.code, 130);
  EXPECT_THAT(outcome.messages, Not(HasSubstr("loaded")));
}

TEST_F(Files, TheFirstUseOfCoarseBouncesLoadsTheSceneAgain) {
  Client client = start().connect();
  client.converged();
  client.result_of({{"type", "set"}, {"lod", true}});
  wait_for_generation(client, 2);
  for (const bool lod : {false, true}) client.result_of({{"type", "set"}, {"lod", lod}});
  client.converged();
  EXPECT_EQ(client.state["scene"]["generation"], 2);
  EXPECT_EQ(decode(client.frame.payload).texels, render_of(client).texels);
}

TEST_F(Files, AReloadKeepsTheCameraAndTheEdits) {
  Client client = start().connect();
  client.converged();
  client.result_of(paint(client, {0, 0, 1}));
  client.wait_until([&] { return client.state["saving"]["file"].is_string(); });
  const std::string before = client.converged().payload;
  const json camera = client.state["camera"];

  // As editors save.
  fs::rename(folder_.write("new", ball_scene(R"(LookAt 3 3 -9  0 0 0  0 1 0 Camera "perspective")", big_ball_)),
             folder_.path() / "ball.pbrt");
  wait_for_generation(client, 2);
  EXPECT_EQ(client.state["camera"], camera);
  EXPECT_NE(client.converged().payload, before);
  const Image shown = decode(client.frame.payload), rendered = render_of(client);
  EXPECT_EQ(shown.value(24, 16, 0), 0);
  // The options now spell the old camera out, which rounds otherwise.
  int differences = 0;
  for (std::size_t i = 0; i < shown.texels.size(); ++i) differences += shown.texels[i] != rendered.texels.at(i);
  EXPECT_LT(differences, 10);
}

TEST_F(Files, AReloadThatMirrorsTheCameraMirrorsTheViewAsItDoesTheRender) {
  Client client = start().connect();
  client.converged();
  const json before = client.state["camera"];
  const std::string aside = std::string("Translate 1 0 0 ") + big_ball_;
  folder_.write("ball.pbrt", ball_scene(std::string("Scale -1 1 1 ") + camera_, aside));
  wait_for_generation(client, 2);
  const Image shown = decode(client.converged().payload), rendered = render_of(client);
  EXPECT_NE(client.state["camera"]["mirrored"], before["mirrored"]);
  EXPECT_EQ(client.state["camera"]["eye"], before["eye"]);
  int differences = 0;
  for (std::size_t i = 0; i < shown.texels.size(); ++i) differences += shown.texels[i] != rendered.texels.at(i);
  EXPECT_LT(differences, 10);
}

TEST_F(Files, ABrokenSceneLeavesTheOldOneUntilItIsMended) {
  Client client = start().connect();
  const std::string before = client.converged().payload;
  folder_.write("part.pbrt", "\nShape \"sphere\" \"float radius\" [");
  folder_.write("ball.pbrt", ball_scene(camera_, R"(Include "part.pbrt")"));
  wait_for_failure(client);
  EXPECT_THAT(client.state["load"]["error"].dump(), HasSubstr("part.pbrt:2"));
  client.result_of(move_to(1));
  client.result_of({{"type", "camera"}, {"name", ""}});
  EXPECT_EQ(client.converged().payload, before);

  folder_.write("part.pbrt", big_ball_);  // No scene that loaded has had this file.
  wait_for_generation(client, 2);
  EXPECT_TRUE(client.state["load"]["error"].is_null());
  EXPECT_NE(client.converged().payload, before);
}

TEST_F(Files, ASceneThatIsBrokenFromTheStartLoadsOnceItIsMended) {
  folder_.write("ball.pbrt", "Nonsense");
  Client client = start().connect();
  wait_for_failure(client);
  folder_.write("ball.pbrt", ball_scene());
  client.converged();
}

TEST_F(Files, AMissingFileIsListedUntilItAppearsAlsoFromTheCache) {
  folder_.write("ball.pbrt", ball_scene(camera_, R"(Include "part.pbrt")"));
  const std::vector<std::string> cache{"MOTU_CACHE_MIN_SECONDS=0",
                                       "MOTU_CACHE_DIR=" + (folder_.path() / "cache").string()};
  Program(folder_.path(), "info ball.pbrt", false, cache).finish();
  Client client = start("", cache).connect();
  const std::string before = client.converged().payload;
  EXPECT_EQ(client.state["scene"]["cache"], "hit");
  EXPECT_EQ(client.state["warnings"]["list"][0]["kind"], "missing_file");
  folder_.write("part.pbrt", big_ball_);
  wait_for_generation(client, 2);
  EXPECT_THAT(client.state["warnings"].dump(), Not(HasSubstr("missing_file")));
  EXPECT_NE(client.converged().payload, before);
}

}  // namespace
}  // namespace motu::testing
