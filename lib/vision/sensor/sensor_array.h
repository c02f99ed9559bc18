// The sensors of any number of cameras: run in parallel, configured together, and saved.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "camera/frame.h"
#include "core/tally.h"
#include "core/thread_pool.h"
#include "vision/sensor/leftover_states.h"
#include "vision/sensor/sensor.h"
#include "vision/sensor/state_dir.h"

namespace ldv::vision {

struct SensorSettings : SensorRules {
  // For cameras that have none of their own.
  std::string zones;
  std::string distances;
  std::string mask;
  std::string state_dir;
  std::string model = "builtin";
};

// For one thread at a time. `now` is the wall clock, which says when to save and nothing else.
class SensorArray {
 public:
  // Troubles that do not stop it are counted in `tally`, as the causes below.
  SensorArray(const SensorSettings& settings, Tally& tally, unsigned threads = usable_processors());
  ~SensorArray();

  // Throws ldv::Error if the constructor or configure() would.
  static void check(const SensorSettings& settings);
  // All but `state_dir` and `model`.
  void configure(const SensorSettings& settings);

  // The findings are in the order of the frames, and the same for any number of threads.
  Findings process(const camera::FrameBatch& batch, Time now);
  // Lends a camera's sensor to `use`, for pictures that do not come in a batch.
  void with_sensor(const std::shared_ptr<const camera::Camera>& camera, Time now,
                   const std::function<void(Sensor&)>& use);

  // Null for a camera that it does not have.
  const Sensor* find(std::string_view camera) const;

  // Ends every camera's clip, and gives the findings in time order.
  Findings finish();
  void drop_clips();
  // Saves the cameras that have learned something since they were last saved.
  void save();
  // For live cameras. Call it often; see LeftoverStates::sweep().
  void forget_long_gone(Time now, Time correction);

 private:
  struct CameraState;
  struct Job;

  CameraState& state_of(const std::shared_ptr<const camera::Camera>& camera, Time now);
  void run(Job& job, Time now);
  void prepare(CameraState& state, const std::shared_ptr<const camera::Camera>& camera);
  void mark(CameraState& state, const camera::Camera& camera);
  void load(CameraState& state);
  void save(CameraState& state);
  void follow_reset(CameraState& state);
  void save_if_due(CameraState& state, Time now);

  SensorSettings settings_;
  std::shared_ptr<const Marking> marking_;
  std::uint64_t settings_revision_ = 1;
  std::optional<StateDir> state_dir_;
  std::optional<LeftoverStates> leftovers_;
  std::shared_ptr<const Model> model_;
  Tally& tally_;
  std::map<std::string, std::unique_ptr<CameraState>, std::less<>> cameras_;
  ThreadPool workers_;
};

}  // namespace ldv::vision
