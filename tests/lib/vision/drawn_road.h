// Pictures for the tests of stills: two carriageways between textured verges, and their encodings.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "vision/image/luma.h"
#include "vision/stills/scene.h"

namespace ldv::test {

using Bytes = std::vector<std::uint8_t>;

inline constexpr double kLight = 0.15;
inline constexpr double kJam = 0.95;

// 320 by 240. The left carriageway spans x from 0.25 to 0.5, and the right from 0.5 to 0.75.
struct DrawnRoad {
  unsigned view = 1;     // Chooses the scenery.
  unsigned traffic = 0;  // Chooses the vehicles.
  double left = kLight;  // The share of places that hold a vehicle.
  double right = kLight;
  unsigned noise = 0;  // Chooses the sensor's noise.
  int pan = 0;         // In pixels.

  vision::LumaPlane draw() const;
};

// A copy with each pixel replaced by shade(x, y, pixel), clipped.
vision::LumaPlane repaint(const vision::LumaPlane& picture,
                          const std::function<int(int, int, int)>& shade);
vision::LumaPlane scaled(const vision::LumaPlane& picture, int width, int height);

struct JpegOptions {
  int quality = 85;
  bool colour = true;
  bool progressive = false;
  int restart_rows = 0;
};
Bytes to_jpeg(const vision::LumaPlane& picture, JpegOptions options = {});
Bytes to_png(const vision::LumaPlane& picture);
Bytes to_webp(const vision::LumaPlane& picture);

vision::LumaPlane decoded(const Bytes& bytes);
vision::LumaPlane read_picture(const std::filesystem::path& file);

std::shared_ptr<const vision::Model> builtin_model();

// A scene that is shown a still every 30 s.
struct WatchedScene {
  vision::Scene scene{builtin_model()};
  double time = 0;
  unsigned pictures = 0;

  vision::Observation show(const vision::LumaPlane& picture);
  // Shows `count` pictures of the road, each with new vehicles, and gives the last result.
  vision::Observation watch(DrawnRoad road, int count = 1);
};

}  // namespace ldv::test
