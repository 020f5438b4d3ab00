// The viewer under the real `mpiexec`.
#include "cluster/jobs/mpi_job.h"
#include "viewer_fixture.h"

namespace motu::testing {
namespace {

class OnACluster : public ViewerTest {
 protected:
  Client start_job(const std::string& options) {
    job_.emplace(folder_.path(), "view ball.pbrt --port 0 --no-browser --threads 1 --size 200x130 " + options,
                 JobOptions{.ranks = 3, .launcher = with_ulfm});
    if (!address_.read([&] { return job_->out(); }) || !job_->wait_for("3 ranks have the scene"))
      throw std::runtime_error(job_->messages());
    return address_.connect();
  }
  void TearDown() override {
    job_->signal(0, SIGTERM);
    const Outcome outcome = job_->finish();
    EXPECT_EQ(outcome.code, 143) << outcome.messages;
  }

  /// The next frame of the full size that shows the request.
  Image frame_after(Client& client, const json& request) const {
    const json view = client.ask(request).at("view");
    client.wait_until([&] { return client.frame.header["view"] >= view && client.frame.header["coarse"] == false; });
    return decode(client.frame.payload, "frame.jpg");
  }

  std::optional<MpiJob> job_;
  ViewerAddress address_;
};

/// The first channel of the corner that only the sky is in, which is not the head's region.
int sky_in(const Image& image) { return std::to_integer<int>(image.texels.end()[-image.channels]); }

TEST_F(OnACluster, EditsReloadsAndALostWorkerEndOnWhatRenderMakes) {
  Client client = start_job("--spp 16");
  std::vector<std::byte> before;
  const auto expect_new_picture = [&](const char* after) {
    const std::vector<std::byte> shown = decode(client.converged().payload).texels;
    EXPECT_TRUE(std::exchange(before, shown) != shown) << after;
    EXPECT_TRUE(shown == render_of(client).texels) << after;
  };
  const auto edit = [&](const json& request) {
    const auto saved = [&] { return contents(folder_.path() / "ball.edits.json"); };
    const std::string earlier = saved();
    client.result_of(request);
    ASSERT_TRUE(eventually([&] { return saved() != earlier; }));
  };
  expect_new_picture("the start");
  edit(paint(client, {0.1, 0.2, 0.9}));
  expect_new_picture("an edit");

  folder_.write("ball.pbrt", ball_scene() + R"(Translate -1.8 0 0 Shape "sphere" "float radius" 0.5)");
  client.wait_until([&] { return client.state["scene"]["generation"] == 2; });
  expect_new_picture("a reload");

  job_->signal(2, SIGKILL);
  edit(paint(client, {0.1, 0.9, 0.2}));
  expect_new_picture("a loss");
}

TEST_F(OnACluster, FramesThatOwnersEncodeFollowTheLookAndCanBeDownloaded) {
  Client client = start_job("--spp 1000000");
  EXPECT_NEAR(sky_in(frame_after(client, {{"type", "set"}})), 255, 2);
  EXPECT_NEAR(sky_in(frame_after(client, {{"type", "set"}, {"exposure", -2}})), 137, 2);
  EXPECT_NE(client.frame.payload.find("\xff\xd0"), std::string::npos)
      << "it has no restart marker, so the head made it";

  client.wait_until([&] { return client.state.contains("displays"); });
  const json raw{{"display", client.state["displays"][0]["name"]}, {"view", "Raw"}};
  const Image download = [&] {
    client.result_of({{"type", "set"}, {"transform", raw}});
    return decode(address_.get("picture.png").body);
  }();
  EXPECT_EQ(download.width, 200);
  EXPECT_NEAR(sky_in(download), 64, 2);
  EXPECT_NEAR(sky_in(frame_after(client, move_to(0))), 64, 2);
}

}  // namespace
}  // namespace motu::testing
