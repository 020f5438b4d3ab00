// A Hydra host without a GPU, as usdrecord is. Its header names none of USD's types, which are slow to compile.
#pragma once
#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "motu/image.h"
#include "motu/vector.h"

namespace motu::testing {

/// An output, top row first.
struct Pixels {
  int width = 0, height = 0, channels = 0;
  std::vector<float> values;

  float at(int x, int y, int channel = 0) const {
    return values.at(std::size_t{1} * channels * (y * width + x) + channel);
  }
};

/// The largest difference in red, green or blue between the means of blocks of 4 by 4 pixels.
double distance(const Pixels& a, const Pixels& b);

/// Shows yard.usda through its camera, under a layer of changes.
class Host {
 public:
  struct Hit {
    std::string prim;  ///< Empty on a miss.
    int instance;
  };

  /// `changes` is a layer without its first line. Unlike in a file, no line need end before a closing brace.
  explicit Host(const std::string& changes = "");
  ~Host();

  /// Replaces the layer of changes, which USD passes on as edits.
  void change(const std::string& changes);
  /// Writes the stage with its changes, for other programs.
  void save(const std::filesystem::path& file) const;

  void set(const std::string& setting, const std::variant<bool, int, float, std::string>& value);
  void set_frame(double frame);
  void show_guides();
  /// The display window is the whole buffer.
  void set_framing(int width, int height, const std::optional<PixelBox>& data_window = {});
  /// As usdview's free camera, with its headlight or dome.
  void look_from(const Vec3d& eye, bool has_headlight, bool has_dome);

  /// Runs Hydra once, and returns whether the picture has converged.
  bool draw();
  /// Draws until it has.
  Pixels render(const std::string& output = "color");
  /// The pixel in which the stage's camera sees a point, and its depth there from 0 to 1.
  Vec3d project(const Vec3d& point) const;
  /// What Hydra makes of the ids there, once it has converged.
  Hit pick(const Vec3d& point);

  void pause(bool pauses);
  void stop(bool stops);
  double statistic(const std::string& name) const;
  /// A line for each.
  std::string messages() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu::testing
