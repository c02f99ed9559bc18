#include "vision/sensor/sensor_array.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "core/backoff.h"
#include "core/error.h"
#include "vision/sensor/sensor_input.h"

namespace ldv::vision {
namespace {

// A young state changes most, so it is saved most often.
constexpr Backoff kSavePeriods = {5 * kSecond, 600 * kSecond};
constexpr unsigned kMostThreads = 16;

void check_rules(const SensorRules& rules) {
  if (rules.medium_threshold <= rules.high_threshold) return;
  throw Error(Error::Kind::kSetting, "medium-threshold (" + to_text(rules.medium_threshold) +
                                         ") is above high-threshold (" +
                                         to_text(rules.high_threshold) + "). Lower it.");
}

}  // namespace

struct SensorArray::CameraState {
  CameraState(const std::shared_ptr<const camera::Camera>& first,
              std::shared_ptr<const Model> model, Time now)
      : id(first->id), sensor(first, std::move(model)), save_at(now + kSavePeriods.first) {}

  const std::string id;
  Sensor sensor;
  std::shared_ptr<const camera::Camera> camera;  // What the sensor is set up for, with
  std::uint64_t settings_revision = 0;           // these settings,
  std::string zones;                             // and so these three.
  std::string distances;
  std::string mask;
  bool unsaved = false;
  bool on_disk = false;
  bool is_newcomer = true;  // It had no file when it came.
  bool removed = false;
  Time check_at = 0;
  Time save_at;
  unsigned saves = 0;

  // A camera's frames take turns, in the order of their tickets.
  std::uint64_t tickets = 0;
  std::mutex mutex;  // Guards `turn`, and all above while a batch is being processed.
  std::condition_variable turn_came;
  std::uint64_t turn = 0;
};

struct SensorArray::Job {
  const camera::Frame* frame;
  CameraState* state;
  std::uint64_t ticket;
  Findings found;
};

SensorArray::SensorArray(const SensorSettings& settings, Tally& tally, unsigned threads)
    : model_(Model::load(settings.model)),
      tally_(tally),
      workers_(std::min(threads, kMostThreads)) {
  configure(settings);
  if (!settings.state_dir.empty()) state_dir_.emplace(settings.state_dir).prepare();
  if (state_dir_) leftovers_.emplace(*state_dir_);
}

SensorArray::~SensorArray() = default;

void SensorArray::check(const SensorSettings& settings) {
  check_rules(settings);
  Marking::read(settings.zones, settings.mask, settings.distances);
}

void SensorArray::configure(const SensorSettings& settings) {
  check_rules(settings);
  if (!marking_ || settings.zones != settings_.zones || settings.mask != settings_.mask ||
      settings.distances != settings_.distances) {
    marking_ = std::make_shared<const Marking>(
        Marking::read(settings.zones, settings.mask, settings.distances));
  }
  settings_ = settings;
  ++settings_revision_;
}

Findings SensorArray::process(const camera::FrameBatch& batch, Time now) {
  std::vector<Job> jobs;
  jobs.reserve(batch.frames.size());
  for (const camera::Frame& frame : batch.frames) {
    CameraState& state = state_of(frame.camera, now);
    jobs.push_back({&frame, &state, state.tickets++});
  }
  workers_.for_each(jobs.size(), [&](std::size_t i) { run(jobs[i], now); });

  Findings found;
  for (Job& job : jobs) {
    std::ranges::move(job.found, std::back_inserter(found));
    if (!std::holds_alternative<camera::Removed>(job.frame->content)) continue;
    const auto state = cameras_.find(job.frame->camera->id);
    if (state == cameras_.end() || !state->second->removed) continue;
    if (leftovers_ && state->second->is_newcomer) {
      leftovers_->note_departure(state->first, cameras_.size());
    }
    cameras_.erase(state);
  }
  return found;
}

// Decoding is most of the work and needs no turn, so even one camera's stills use every core.
void SensorArray::run(Job& job, Time now) {
  CameraState& state = *job.state;
  std::exception_ptr failure;
  std::optional<Decoded> still;
  try {
    still = decode_still(*job.frame);
  } catch (...) {
    failure = std::current_exception();  // The frames behind this one must still get their turns.
  }
  std::unique_lock lock(state.mutex);
  state.turn_came.wait(lock, [&] { return state.turn == job.ticket; });
  ++state.turn;
  state.turn_came.notify_all();
  if (failure) std::rethrow_exception(failure);

  prepare(state, job.frame->camera);
  if (still) {
    add_still(state.sensor, *still, job.frame->time, job.found);
  } else {
    add_undecoded(state.sensor, *job.frame, job.found);
  }
  state.unsaved |= !std::holds_alternative<camera::Fault>(job.frame->content);
  state.removed = std::holds_alternative<camera::Removed>(job.frame->content);
  if (state.removed) save(state);
  save_if_due(state, now);
}

void SensorArray::with_sensor(const std::shared_ptr<const camera::Camera>& camera, Time now,
                              const std::function<void(Sensor&)>& use) {
  CameraState& state = state_of(camera, now);
  prepare(state, camera);
  use(state.sensor);
  state.unsaved = true;
  save_if_due(state, now);
}

const Sensor* SensorArray::find(std::string_view camera) const {
  const auto found = cameras_.find(camera);
  return found == cameras_.end() ? nullptr : &found->second->sensor;
}

Findings SensorArray::finish() {
  Findings found;
  for (auto& [id, state] : cameras_) state->sensor.end_clip(found);
  std::ranges::stable_sort(found, {}, &Finding::time);
  return found;
}

void SensorArray::drop_clips() {
  for (auto& [id, state] : cameras_) state->sensor.drop_clip();
}

void SensorArray::save() {
  std::vector<CameraState*> states;
  states.reserve(cameras_.size());
  for (auto& [id, state] : cameras_) states.push_back(state.get());
  if (state_dir_) workers_.for_each(states.size(), [&](std::size_t i) { save(*states[i]); });
}

void SensorArray::forget_long_gone(Time now, Time correction) {
  if (!leftovers_) return;
  leftovers_->sweep(now, correction, [this] {
    LeftoverStates::FileNames in_use;
    for (const auto& [id, state] : cameras_) in_use.insert(state_dir_->file_of(id).filename());
    return in_use;
  });
}

SensorArray::CameraState& SensorArray::state_of(const std::shared_ptr<const camera::Camera>& camera,
                                                Time now) {
  auto found = cameras_.find(camera->id);
  if (found == cameras_.end()) {
    found = cameras_.emplace(camera->id, std::make_unique<CameraState>(camera, model_, now)).first;
    if (leftovers_) leftovers_->note_return(camera->id);
  }
  return *found->second;
}

void SensorArray::prepare(CameraState& state, const std::shared_ptr<const camera::Camera>& camera) {
  if (state.camera == camera && state.settings_revision == settings_revision_) return;
  state.sensor.set_camera(camera);
  state.sensor.set_rules(settings_);
  mark(state, *camera);
  if (!state.camera) load(state);
  state.camera = camera;
  state.settings_revision = settings_revision_;
}

void SensorArray::mark(CameraState& state, const camera::Camera& camera) {
  const std::string& zones = camera.zones.empty() ? settings_.zones : camera.zones;
  const std::string& mask = camera.mask.empty() ? settings_.mask : camera.mask;
  // The property's distances are of the property's zones.
  const std::string& distances =
      camera.distances.empty() && camera.zones.empty() ? settings_.distances : camera.distances;
  if (zones == state.zones && mask == state.mask && distances == state.distances) return;
  state.distances = distances;
  state.zones = zones;
  state.mask = mask;
  std::shared_ptr<const Marking> marking = marking_;
  try {
    if (zones != settings_.zones || mask != settings_.mask || distances != settings_.distances) {
      marking = std::make_shared<const Marking>(Marking::read(zones, mask));
      // Zones are of use without their distances too.
      if (!distances.empty())
        marking = std::make_shared<const Marking>(Marking::read(zones, mask, distances));
    }
  } catch (const Error& error) {
    tally_.drop("bad-zones-or-mask", [&] {
      return "camera \"" + state.id + "\" is measured without its " +
             (marking == marking_ ? "zones and mask: " : "distances: ") + error.what();
    });
  }
  state.sensor.set_marking(std::move(marking));
}

void SensorArray::load(CameraState& state) {
  if (!state_dir_) return;
  try {
    const auto saved = state_dir_->read(state.id);
    if (saved) state.sensor.load(*saved);
    state.on_disk = saved.has_value();
    state.is_newcomer = !saved;
  } catch (const Error& error) {
    tally_.drop("state-not-read", [&] {
      return "cannot use the state in \"" + state_dir_->file_of(state.id).string() +
             "\": " + error.what() + ". Camera \"" + state.id + "\" is learned again.";
    });
  }
}

void SensorArray::save(CameraState& state) {
  follow_reset(state);
  if (!state_dir_ || !state.unsaved) return;
  try {
    state_dir_->write(state.id, state.sensor.save());
    state.unsaved = false;
    state.on_disk = true;
  } catch (const Error& error) {
    tally_.drop("state-not-saved", [&] {
      return std::string(error.what()) + ". Until it can be, a restart loses what was learned.";
    });
  }
}

// Removing a camera's file is how a user has it learned again, also while it is being watched.
void SensorArray::follow_reset(CameraState& state) {
  if (!state_dir_ || !state.on_disk || state_dir_->holds(state.id)) return;
  state.sensor.forget();
  state.on_disk = state.unsaved = false;
}

void SensorArray::save_if_due(CameraState& state, Time now) {
  if (now >= state.check_at) {
    follow_reset(state);
    state.check_at = now + kSecond;
  }
  if (now < state.save_at) return;
  save(state);
  state.save_at = now + kSavePeriods.pause(++state.saves);
}

}  // namespace ldv::vision
