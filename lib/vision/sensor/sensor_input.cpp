#include "vision/sensor/sensor_input.h"

#include <algorithm>

#include "vision/image/decode.h"

namespace ldv::vision {
namespace {

// A video may stall once, and stills may come in a burst, without being anything else for it.
constexpr int kStepsToStills = 2;
constexpr int kStepsToVideo = 4;

InputKind kind_of(Time step) {
  return step > kLongestVideoStep ? InputKind::kStills : InputKind::kVideo;
}

Status status_of(camera::Fault::Status status) {
  switch (status) {
    case camera::Fault::Status::kUnreachable:
      return Status::kUnreachable;
    case camera::Fault::Status::kDenied:
      return Status::kDenied;
    case camera::Fault::Status::kCorrupt:
      break;
  }
  return Status::kCorrupt;
}

Decoded view_of(const camera::VideoFrame& frame) {
  const LumaView view{frame.luma.data(), frame.width, frame.height, frame.width};
  if (view.empty() || std::ssize(frame.luma) < view.stride * view.height) {
    return Fault{Status::kCorrupt, "a frame of the video is incomplete"};
  }
  return view;
}

void add_frame(Sensor& sensor, Time time, const std::function<Decoded()>& read, Findings& found) {
  if (sensor.begin_frame(time, found)) {
    const Decoded frame = read();
    if (const auto* picture = std::get_if<LumaView>(&frame)) {
      sensor.add_frame(*picture);
    } else {
      sensor.add_damaged_frame(std::get<Fault>(frame));
    }
  }
  sensor.end_frame(found);
}

}  // namespace

Decoded decode(std::string_view bytes) {
  thread_local LumaPlane luma;
  auto fault =
      decode_luma({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, luma);
  return fault ? Decoded(std::move(*fault)) : Decoded(luma.view());
}

std::optional<Decoded> decode_still(const camera::Frame& frame) {
  const auto* picture = std::get_if<camera::Picture>(&frame.content);
  if (picture == nullptr || picture->streamed) return std::nullopt;
  return decode(picture->bytes);
}

void add_still(Sensor& sensor, const Decoded& still, Time time, Findings& found) {
  if (const auto* picture = std::get_if<LumaView>(&still)) {
    sensor.add_still(*picture, time, found);
  } else {
    sensor.add_fault(std::get<Fault>(still), time, found);
  }
}

void add_undecoded(Sensor& sensor, const camera::Frame& frame, Findings& found) {
  const auto& content = frame.content;
  if (const auto* video = std::get_if<camera::VideoFrame>(&content)) {
    const auto read = [&] { return view_of(*video); };
    add_frame(sensor, frame.time, read, found);
  } else if (const auto* picture = std::get_if<camera::Picture>(&content)) {
    const auto read = [&] { return decode(picture->bytes); };
    add_frame(sensor, frame.time, read, found);
  } else if (const auto* fault = std::get_if<camera::Fault>(&content)) {
    sensor.add_fault({status_of(fault->status), fault->detail}, frame.time, found);
  } else if (std::holds_alternative<camera::Unchanged>(content)) {
    sensor.add_repeat(frame.time, found);
  } else {
    sensor.end_clip(found);
  }
}

PictureStream::PictureStream(std::optional<Time> step) {
  if (step) kind_ = kind_of(*step);
}

PictureStream PictureStream::of_stills() {
  PictureStream stream;
  stream.kind_ = InputKind::kStills;
  stream.fixed_ = true;
  return stream;
}

void PictureStream::add(Sensor& sensor, Time time, const std::function<Decoded()>& read,
                        Findings& found) {
  if (last_time_ && !fixed_) follow(std::abs(time - *last_time_));
  release(sensor, found);
  last_time_ = time;
  if (!kind_) {
    hold(read());
  } else if (kind_ == InputKind::kStills) {
    add_still(sensor, read(), time, found);
  } else {
    add_frame(sensor, time, read, found);
  }
}

void PictureStream::finish(Sensor& sensor, Findings& found) {
  release(sensor, found);
  sensor.end_clip(found);
}

void PictureStream::follow(Time step) {
  const InputKind seen = kind_of(step);
  steps_against_ = seen == kind_ ? 0 : steps_against_ + 1;
  if (!kind_ || steps_against_ >= (seen == InputKind::kStills ? kStepsToStills : kStepsToVideo)) {
    kind_ = seen;
    steps_against_ = 0;
  }
}

void PictureStream::hold(const Decoded& picture) {
  const auto* view = std::get_if<LumaView>(&picture);
  if (view == nullptr) {
    held_ = std::get<Fault>(picture);
    return;
  }
  LumaPlane& copy = held_.emplace<LumaPlane>(view->width, view->height);
  for (int y = 0; y < view->height; ++y) std::copy_n(view->row(y), view->width, copy.row(y));
}

void PictureStream::release(Sensor& sensor, Findings& found) {
  if (std::holds_alternative<std::monostate>(held_) || !last_time_) return;
  const auto* plane = std::get_if<LumaPlane>(&held_);
  const Decoded first = plane != nullptr ? Decoded(plane->view()) : std::get<Fault>(held_);
  if (kind_ == InputKind::kVideo) {
    const auto read = [&] { return Decoded(first); };
    add_frame(sensor, *last_time_, read, found);
  } else {
    add_still(sensor, first, *last_time_, found);
  }
  held_ = {};
}

}  // namespace ldv::vision
