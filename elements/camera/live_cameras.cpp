#include "elements/camera/live_cameras.h"

#include <algorithm>

#include "core/backoff.h"
#include "elements/base/live_clock.h"
#include "elements/camera/shared_listing.h"

namespace ldv::gst {
namespace {

constexpr Time kLookAtFilesEvery = kSecond / 2;
// Cameras that another worker has left have been waiting for as long as its lease.
constexpr Time kTakeOverWithin = 8 * kSecond;

}  // namespace

LiveCameras::LiveCameras(Element& element, const camera::Options& options, camera::Roster& roster,
                         http::HttpClient& http, camera::VideoBackend& video, CameraShare& share)
    : element_(element),
      roster_(roster),
      share_(share),
      interval_(from_seconds(options.interval)),
      fetch_every_(from_seconds(options.reload > 0 ? options.reload : 2 * options.interval)),
      poll_timer_(element, [this] { start_due_polls(); }),
      reload_timer_(element, [this] { reload(); }),
      tools_(options.poll_rules(), http, video, [this] { return now(); }),
      fleet_(tools_, interval_, camera::FleetLimits::for_this_process(), element.tally(),
             [this](Time time) { poll_timer_.set(time); }) {
  poll_timer_.start();
  reload_timer_.start();
}

LiveCameras::~LiveCameras() {
  stopping_ = true;
  poll_timer_.stop();
  tools_.http.stop();  // A reload may be waiting for it.
  reload_timer_.stop();
}

Time LiveCameras::now() const { return LiveClock(element_.gst()).now(); }

camera::FrameBatch LiveCameras::take() {
  if (!begun_.exchange(true)) reload_timer_.set(Timer::kAtOnce);
  return fleet_.queue().take();
}

void LiveCameras::set_playing(bool playing) {
  if (playing) fleet_.resume();
  playing_ = playing;
  if (!playing || !begun_) return;
  poll_timer_.set(Timer::kAtOnce);
  reload_timer_.set(Timer::kAtOnce);
}

void LiveCameras::set_camera(const std::string& id, const std::string& uri) {
  const std::scoped_lock lock(mutex_);
  edits_.emplace_back(id, uri);
  if (begun_) reload_timer_.set(Timer::kAtOnce);
}

void LiveCameras::start_due_polls() {
  if (playing_) fleet_.start_due_polls();
}

bool LiveCameras::load_first() {
  try {
    if (roster_.is_fetched()) roster_.load();
    return loaded_ = true;
  } catch (const Error& error) {
    if (stopping_) return false;
    if (!roster_.is_away()) throw;
    element_.tally().drop("reload-failed", [&] {
      return std::string("there are no cameras yet, since ") + error.what() +
             ". It is tried again.";
    });
    next_fetch_ = now() + Backoff{kSecond, fetch_every_}.pause(failed_starts_++);
    return false;
  }
}

void LiveCameras::reload() {
  if (!playing_) return;
  const bool fetch = now() >= next_fetch_;
  if (fetch) next_fetch_ = now() + fetch_every_;
  bool changed = loaded_ ? roster_.refresh(fetch) : fetch && load_first();
  if (fetch && roster_.pause() > 0) next_fetch_ = std::max(next_fetch_, now() + roster_.pause());
  {
    const std::scoped_lock lock(mutex_);
    changed = changed || !edits_.empty();
    for (const auto& [id, uri] : std::exchange(edits_, {})) roster_.set_camera(id, uri);
  }
  if (changed) share_listing(element_.gst(), roster_.listing(interval_));
  const bool reshared = share_.refresh();
  if (changed || reshared) {
    const std::vector<camera::Entry> entries = share_.own(roster_.entries());
    element_.log().debug([&] { return "has " + std::to_string(entries.size()) + " cameras"; });
    fleet_.set_cameras(entries, reshared ? kTakeOverWithin : kNever);
  }
  if (changed || fetch) roster_.keep();
  reload_timer_.set(std::min(next_fetch_, now() + kLookAtFilesEvery));
}

}  // namespace ldv::gst
