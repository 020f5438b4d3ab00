#include "viewer/view_camera.h"

#include <gmock/gmock.h>

namespace motu::viewer {
namespace {

TEST(ViewCamera, APanoramasCommandHasALensOnlyOnceItIsInPerspective) {
  ViewCamera view{.base = {.panorama = Camera::Panorama::equal_area}};
  const auto arguments_after = [&](const char* request) {
    view.change(Json::parse(request), view.base);
    RenderSettings settings{.camera = view.base};
    view.apply_changes(settings.camera);
    return view.arguments(settings, view.base);
  };
  EXPECT_THAT(arguments_after(R"({"lens_radius": 0.5})"), ::testing::Not(::testing::Contains("--lens-radius")));
  EXPECT_THAT(arguments_after(R"({"fov": 40})"), ::testing::IsSupersetOf({"--fov", "--lens-radius"}));
}

}  // namespace
}  // namespace motu::viewer
