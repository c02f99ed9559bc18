#include "server/hub.h"

namespace ldv::server {

Hub::Recording::Recording(Time max_ttl, Tally& tally)
    : window({.where = Selector("FALSE"), .ttl = max_ttl}, refusals), stamper(window, tally) {}

Hub::Hub(const Options& options, Tally& tally)
    : max_ttl_(from_seconds(options.max_ttl)),
      max_bytes_(options.max_bytes),
      tally_(tally),
      outages_(options.state_dir.empty()
                   ? Outages()
                   : Outages({options.state_dir, "ldvserversink", options.name, tally})),
      sources_(max_ttl_, outages_, tally),
      cameras_(max_bytes_, tally),
      views_(options.max_views, max_bytes_) {
  restart();
}

void Hub::set_timing(Timing timing) {
  if (timing == timing_) return;
  if (now_ != kNoTime) restart();
  timing_ = timing;
  follows_clock_ = timing == Timing::kReceipt;
}

void Hub::add(const std::shared_ptr<const ReadingBatch>& batch, Time clock) {
  History::Arrival arrival{batch, clock, timing_ == Timing::kRecorded};
  if (arrival.recorded) {
    if (batch->size() == 0) return;
    recording_->stamper.replay(batch);
    // The very first reading is held back until the second is known.
    const Time stamped = recording_->window.now();
    arrival.stamp = stamped != kNoTime ? stamped : batch->times.back();
  } else {
    const bool logged = timing_ == Timing::kLogged && batch->log_time != kNoTime;
    arrival.stamp = std::max(now_, logged ? batch->log_time : clock);
    if (logged) log_lead_ = std::max(log_lead_, batch->log_time - clock);
    follows_clock_ = !logged || batch->caught_up;
  }
  if (batch->size() > 0) tally_.count("readings", batch->size());
  take_in(arrival);
}

void Hub::refill(const Memory& memory, Time clock) {
  for (const auto& batch : memory.readings) {
    take_in({batch, std::max(now_, std::min(batch->times.back() - correction(), clock))});
  }
  for (const auto& [source, began] : memory.jams_began) {
    sources_.set_jammed_since(source, began - correction());
  }
  sources_.await_all(clock);
  outages_.note_restart();
}

void Hub::take_in(const History::Arrival& arrival) {
  const Time previous = std::exchange(now_, arrival.stamp);
  if (arrival.batch->size() == 0) return;
  views_.add(arrival);
  history_->expire(now_);
  history_->add(arrival, sources_.add(arrival, previous, correction()));
}

void Hub::add(const camera::FrameBatch& batch, const std::vector<Road>& roads, Time correction) {
  for (const camera::Frame& frame : batch.frames) cameras_.add(frame, correction, sources_);
  for (const Road& road : roads) cameras_.add(road);
}

void Hub::advance(Time clock) {
  clock_ = clock;
  if (follows_clock_) now_ = std::max(now_, clock + log_lead_);
  views_.publish(time_for_views(), correction());
  views_.review(*history_, time_for_views(), clock);
  if (now_ == kNoTime) return;
  history_->expire(now_);
  sources_.expire(now_);
  if (timing_ != Timing::kRecorded) outages_.keep(now_ + correction());
}

void Hub::finish() {
  follows_clock_ = false;
  recording_->stamper.finish();
  views_.finish();
}

void Hub::restart() {
  now_ = kNoTime;
  log_lead_ = 0;
  follows_clock_ = timing_ == Timing::kReceipt;
  recording_.emplace(max_ttl_, tally_);
  history_.emplace(max_ttl_, max_bytes_, tally_);
  sources_.clear();
  views_.abandon();
}

std::shared_ptr<View> Hub::open(Opening& opening) {
  return views_.open(opening, *history_, time_for_views());
}

}  // namespace ldv::server
