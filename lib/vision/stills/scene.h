// Scores one camera's pictures, and keeps all that has been learned from them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vision/image/box.h"
#include "vision/image/luma.h"
#include "vision/image/model.h"
#include "vision/image/status.h"
#include "vision/image/zones.h"
#include "vision/stills/still_score.h"

namespace ldv::vision {

// The first stills of a preset have no value. Novel edges need a few looks to be novel against.
inline constexpr std::uint64_t kLearningPictures = 4;

// Frames sampled from video are never taken for repeats: there, no change means a standstill.
enum class InputKind : std::uint8_t { kStills, kVideo };

// A carriageway that is known by its place.
struct Side {
  std::string_view name;
  Score score;
  LumaPlane road;  // A coarse grid over the picture, non-zero on it.
};

struct Observation {
  Status status = Status::kOk;
  std::string detail;
  bool repeated = false;  // Seen before: it gives no reading, and nothing else here is set.
  // One for each zone, or one for the whole view if there are no zones. They are first guesses
  // while the status is kLearning, and zero under any other status but kOk.
  std::vector<Score> zones;
  // Both are for stills alone: the two carriageways if there clearly are two, and the traffic.
  std::vector<Side> sides;
  std::vector<SeenVehicle> vehicles;
};

// One thread at a time may use a scene. Scratch memory belongs to the thread, not to the scene.
class Scene {
 public:
  // `model` may be null. `mask` is non-zero on the road, or empty.
  explicit Scene(std::shared_ptr<const Model> model, const std::vector<Zone>& zones = {},
                 LumaView mask = {});
  Scene(Scene&& other) noexcept;
  Scene& operator=(Scene&& other) noexcept;
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  // `picture` has any size. `time` is in seconds from any origin, and may jump either way.
  // `crowded` says that most of it is known to be moving traffic, which may hide the scenery.
  Observation observe(LumaView picture, double time, InputKind kind = InputKind::kStills,
                      bool crowded = false);

  // A coarse grid over the current view: 255 where it is surely road, 0 where it is not.
  LumaPlane road() const;

  // What has been learned, with a version and a checksum.
  std::string save() const;
  // Throws ldv::Error, and changes nothing, if the bytes are damaged or of another version.
  void load(std::string_view bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv::vision
