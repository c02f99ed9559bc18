// Hands a sensor what a camera sent, or the pictures of a stream that does not say what it is.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "camera/frame.h"
#include "vision/sensor/sensor.h"

namespace ldv::vision {

// The pixels belong to the thread, until it decodes another picture.
using Decoded = std::variant<LumaView, Fault>;

Decoded decode(std::string_view bytes);

// If `frame` is a still, its pixels. This needs no sensor, so it can run ahead of one.
std::optional<Decoded> decode_still(const camera::Frame& frame);
void add_still(Sensor& sensor, const Decoded& still, Time time, Findings& found);
// For a frame of which decode_still() made nothing.
void add_undecoded(Sensor& sensor, const camera::Frame& frame, Findings& found);

// Tells stills from video by how far apart the pictures are.
class PictureStream {
 public:
  // `step` is the time between pictures that the stream declares, if it does.
  explicit PictureStream(std::optional<Time> step = std::nullopt);

  // Stills, however close together: their times are made up.
  static PictureStream of_stills();

  // `read` is called only if the picture is needed.
  void add(Sensor& sensor, Time time, const std::function<Decoded()>& read, Findings& found);
  void finish(Sensor& sensor, Findings& found);

 private:
  void follow(Time step);
  void hold(const Decoded& picture);
  void release(Sensor& sensor, Findings& found);

  std::optional<InputKind> kind_;
  bool fixed_ = false;
  int steps_against_ = 0;  // In a row, that do not fit `kind_`.
  std::optional<Time> last_time_;
  // The first picture, until the second shows whether it was a still.
  std::variant<std::monostate, LumaPlane, Fault> held_;
};

}  // namespace ldv::vision
