// Runs a fleet of cameras on the pipeline's clock, and keeps it in step with its roster.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "camera/options.h"
#include "camera/polling/fleet.h"
#include "elements/base/timer.h"
#include "elements/camera/camera_share.h"

namespace ldv::gst {

// One timer starts the polls. Another reloads, so that a slow catalogue delays no camera.
class LiveCameras {
 public:
  // A roster that is fetched is loaded here, once playing. `http` is stopped with this object.
  LiveCameras(Element& element, const camera::Options& options, camera::Roster& roster,
              http::HttpClient& http, camera::VideoBackend& video, CameraShare& share);
  LiveCameras(const LiveCameras&) = delete;
  LiveCameras& operator=(const LiveCameras&) = delete;
  ~LiveCameras();

  // For the streaming thread. Polling starts with the first call. Empty when interrupted.
  camera::FrameBatch take();
  void set_interrupted(bool interrupted) { fleet_.queue().set_interrupted(interrupted); }
  void set_playing(bool playing);
  // An empty `uri` removes the camera.
  void set_camera(const std::string& id, const std::string& uri);
  void set_value(const std::string& id, double value) { fleet_.set_value(id, value); }

 private:
  Time now() const;
  void start_due_polls();
  void reload();
  bool load_first();

  Element& element_;
  camera::Roster& roster_;
  CameraShare& share_;
  const Time interval_;
  const Time fetch_every_;
  std::atomic<bool> playing_ = false;
  std::atomic<bool> begun_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;  // Guards `edits_`.
  std::vector<std::pair<std::string, std::string>> edits_;
  Time next_fetch_ = kNoTime;  // For the reloading thread, as are the next two.
  bool loaded_ = false;
  unsigned failed_starts_ = 0;
  Timer poll_timer_;
  Timer reload_timer_;
  camera::PollTools tools_;
  camera::Fleet fleet_;
};

}  // namespace ldv::gst
