#include "vision/sensor/sensor_array.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "core/error.h"
#include "vision/sensor/sensor_input.h"

namespace ldv::vision {
namespace {

// The wait doubles from one to the other: a young state changes most.
constexpr Time kFirstSave = 5 * kSecond;
constexpr Time kLongestSavePeriod = 600 * kSecond;
constexpr unsigned kMostThreads = 16;

void check_rules(const SensorRules& rules) {
  if (rules.medium_threshold <= rules.high_threshold) return;
  throw Error(Error::Kind::kSetting, "medium-threshold (" + to_text(rules.medium_threshold) +
                                         ") is above high-threshold (" +
                                         to_text(rules.high_threshold) + "). Lower it.");
}

}  // namespace

// One camera.
struct SensorArray::Post {
  Post(const std::shared_ptr<const camera::Camera>& first, Time now)
      : id(first->id), sensor(first), save_at(now + kFirstSave) {}

  const std::string id;
  Sensor sensor;
  std::shared_ptr<const camera::Camera> camera;  // What the sensor is set up for, with
  std::uint64_t settings_revision = 0;           // these settings,
  std::string zones;                             // and so these two.
  std::string mask;
  bool unsaved = false;
  bool on_disk = false;
  bool removed = false;
  Time check_at = 0;
  Time save_at;
  Time save_period = kFirstSave;

  // A camera's frames take turns, in the order of their tickets.
  std::uint64_t tickets = 0;
  std::mutex mutex;  // Guards `turn`, and all above while a batch is being processed.
  std::condition_variable turn_came;
  std::uint64_t turn = 0;
};

struct SensorArray::Job {
  const camera::Frame* frame;
  Post* post;
  std::uint64_t ticket;
  Findings found;
};

SensorArray::SensorArray(const SensorSettings& settings, Tally& tally, unsigned threads)
    : tally_(tally), workers_(std::min(threads, kMostThreads)) {
  configure(settings);
  if (!settings.state_dir.empty()) state_dir_.emplace(settings.state_dir).prepare();
}

SensorArray::~SensorArray() = default;

void SensorArray::check(const SensorSettings& settings) {
  check_rules(settings);
  Marking::read(settings.zones, settings.mask);
}

void SensorArray::configure(const SensorSettings& settings) {
  check_rules(settings);
  if (!marking_ || settings.zones != settings_.zones || settings.mask != settings_.mask) {
    marking_ = std::make_shared<const Marking>(Marking::read(settings.zones, settings.mask));
  }
  settings_ = settings;
  ++settings_revision_;
}

Findings SensorArray::process(const camera::FrameBatch& batch, Time now) {
  std::vector<Job> jobs;
  jobs.reserve(batch.frames.size());
  for (const camera::Frame& frame : batch.frames) {
    Post& post = post_of(frame.camera, now);
    jobs.push_back({&frame, &post, post.tickets++});
  }
  workers_.run(jobs.size(), [&](std::size_t i) { run(jobs[i], now); });

  Findings found;
  for (Job& job : jobs) {
    std::ranges::move(job.found, std::back_inserter(found));
    if (!std::holds_alternative<camera::Removed>(job.frame->content)) continue;
    const auto post = posts_.find(job.frame->camera->id);
    if (post != posts_.end() && post->second->removed) posts_.erase(post);
  }
  return found;
}

// Decoding is most of the work and needs no turn, so even one camera's stills use every core.
void SensorArray::run(Job& job, Time now) {
  Post& post = *job.post;
  std::exception_ptr failure;
  std::optional<Decoded> still;
  try {
    still = decode_still(*job.frame);
  } catch (...) {
    failure = std::current_exception();  // The frames behind this one must still get their turns.
  }
  std::unique_lock lock(post.mutex);
  post.turn_came.wait(lock, [&] { return post.turn == job.ticket; });
  ++post.turn;
  post.turn_came.notify_all();
  if (failure) std::rethrow_exception(failure);

  prepare(post, job.frame->camera);
  if (still) {
    add_still(post.sensor, *still, job.frame->time, job.found);
  } else {
    add_undecoded(post.sensor, *job.frame, job.found);
  }
  post.unsaved |= !std::holds_alternative<camera::Fault>(job.frame->content);
  post.removed = std::holds_alternative<camera::Removed>(job.frame->content);
  if (post.removed) save(post);
  save_if_due(post, now);
}

void SensorArray::with_sensor(const std::shared_ptr<const camera::Camera>& camera, Time now,
                              const std::function<void(Sensor&)>& use) {
  Post& post = post_of(camera, now);
  prepare(post, camera);
  use(post.sensor);
  post.unsaved = true;
  save_if_due(post, now);
}

const Sensor* SensorArray::find(std::string_view camera) const {
  const auto found = posts_.find(camera);
  return found == posts_.end() ? nullptr : &found->second->sensor;
}

Findings SensorArray::finish() {
  Findings found;
  for (auto& [id, post] : posts_) post->sensor.end_clip(found);
  std::ranges::stable_sort(found, {}, &Finding::time);
  return found;
}

void SensorArray::drop_clips() {
  for (auto& [id, post] : posts_) post->sensor.drop_clip();
}

void SensorArray::save() {
  std::vector<Post*> posts;
  posts.reserve(posts_.size());
  for (auto& [id, post] : posts_) posts.push_back(post.get());
  if (state_dir_) workers_.run(posts.size(), [&](std::size_t i) { save(*posts[i]); });
}

SensorArray::Post& SensorArray::post_of(const std::shared_ptr<const camera::Camera>& camera,
                                        Time now) {
  auto found = posts_.find(camera->id);
  if (found == posts_.end()) {
    found = posts_.emplace(camera->id, std::make_unique<Post>(camera, now)).first;
  }
  return *found->second;
}

void SensorArray::prepare(Post& post, const std::shared_ptr<const camera::Camera>& camera) {
  if (post.camera == camera && post.settings_revision == settings_revision_) return;
  post.sensor.set_camera(camera);
  post.sensor.set_rules(settings_);
  mark(post, *camera);
  if (!post.camera) load(post);
  post.camera = camera;
  post.settings_revision = settings_revision_;
}

void SensorArray::mark(Post& post, const camera::Camera& camera) {
  const std::string& zones = camera.zones.empty() ? settings_.zones : camera.zones;
  const std::string& mask = camera.mask.empty() ? settings_.mask : camera.mask;
  if (zones == post.zones && mask == post.mask) return;
  post.zones = zones;
  post.mask = mask;
  std::shared_ptr<const Marking> marking = marking_;
  try {
    if (zones != settings_.zones || mask != settings_.mask) {
      marking = std::make_shared<const Marking>(Marking::read(zones, mask));
    }
  } catch (const Error& error) {
    tally_.drop(kBadMarking, [&] {
      return "camera \"" + post.id + "\" is measured without its zones and mask: " + error.what();
    });
  }
  post.sensor.set_marking(std::move(marking));
}

void SensorArray::load(Post& post) {
  if (!state_dir_) return;
  try {
    const auto state = state_dir_->read(post.id);
    if (state) post.sensor.load(*state);
    post.on_disk = state.has_value();
  } catch (const Error& error) {
    tally_.drop(kUnreadState, [&] {
      return "cannot use the state in \"" + state_dir_->file_of(post.id).string() +
             "\": " + error.what() + ". Camera \"" + post.id + "\" is learned again.";
    });
  }
}

void SensorArray::save(Post& post) {
  follow_reset(post);
  if (!state_dir_ || !post.unsaved) return;
  try {
    state_dir_->write(post.id, post.sensor.save());
    post.unsaved = false;
    post.on_disk = true;
  } catch (const Error& error) {
    tally_.drop(kUnsavedState, [&] {
      return std::string(error.what()) + ". Until it can be, a restart loses what was learned.";
    });
  }
}

// Removing a camera's file is how a user has it learned again, also while it is being watched.
void SensorArray::follow_reset(Post& post) {
  if (!state_dir_ || !post.on_disk || state_dir_->holds(post.id)) return;
  post.sensor.forget();
  post.on_disk = post.unsaved = false;
}

void SensorArray::save_if_due(Post& post, Time now) {
  if (now >= post.check_at) {
    follow_reset(post);
    post.check_at = now + kSecond;
  }
  if (now < post.save_at) return;
  save(post);
  post.save_period = std::min(2 * post.save_period, kLongestSavePeriod);
  post.save_at = now + post.save_period;
}

}  // namespace ldv::vision
