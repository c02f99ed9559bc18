#include "elements/alert/delivery_sink.h"

#include <utility>

namespace ldv::gst {
namespace {

using Wait = delivery::Outbox::Wait;

constexpr Time kStopTimeout = 2 * kSecond;

}  // namespace

delivery::Outbox& DeliverySink::open(const DeliverySettings& settings, bool spooled) {
  spooled_ = spooled;
  patience_ = from_seconds(settings.drain_timeout);
  gave_up_ = false;
  notifier_.emplace(Notifier::Spec{.tolerance = {.attributes = AttributeChoice("*")}},
                    [this](const Notification& change) { on_change(change); });
  const std::scoped_lock lock(mutex_);
  return outbox_.emplace(settings.max_queued, tally());
}

void DeliverySink::close() {
  if (std::exchange(gave_up_, true)) return;
  outbox_->set_interrupted(false);
  if (outbox_->trouble().empty()) {
    const Time timeout = std::min(patience_, kStopTimeout);
    outbox_->wait_until_settled(timeout, timeout);
  }
  if (const std::size_t left = outbox_->unsettled(); left > 0) {
    tally().drop(
        "undelivered", [this] { return loss(); }, left);
  }
}

void DeliverySink::send(delivery::Message message) {
  if (recorded_ && outbox_->wait_for_room(patience_) == Wait::kStalled) {
    gave_up_ = true;
    throw Error(Error::Kind::kWrite, loss());
  }
  outbox_->add(std::move(message));
  on_sent();
}

void DeliverySink::on_caps(GstCaps* caps) {
  takes_view_ = has_type(caps, kViewCaps);
  recorded_ = timing_of(caps) == Timing::kRecorded;
}

void DeliverySink::on_buffer(GstBuffer* buffer) {
  if (takes_view_) {
    if (!notifier_->process(*batch_of<ViewBatch>(buffer))) request_key_frame(sink_pad());
    return notifier_->finish();
  }
  const auto batch = batch_of<ReadingBatch>(buffer);
  for (std::size_t i = 0; i < batch->size(); ++i) on_reading((*batch)[i]);
}

// A live stream ends because it is told to, and must not fail for that.
void DeliverySink::on_end() {
  if (outbox_->wait_until_settled(patience_) == Wait::kStalled) {
    gave_up_ = true;
    if (recorded_) throw Error(Error::Kind::kWrite, loss());
    tally().drop(
        "undelivered", [this] { return loss(); }, outbox_->unsettled());
  }
  if (recorded_ && tally()["rejected"] > 0 && tally()["sent"] == 0) {
    throw Error(Error::Kind::kWrite,
                "every message was refused. The warning before this says why.");
  }
}

void DeliverySink::set_unlocked(bool unlocked) {
  const std::scoped_lock lock(mutex_);
  if (outbox_) outbox_->set_interrupted(unlocked);
}

std::string DeliverySink::loss() const {
  const std::string trouble = outbox_->trouble();
  const std::size_t left = outbox_->unsettled();
  return std::to_string(left) + (left == 1 ? " message was" : " messages were") +
         " not delivered: " + (trouble.empty() ? "the receiver is too slow" : trouble) +
         (spooled_ ? ". The next run goes on from there."
                   : ". drain-timeout says how long to wait at the end of the stream.");
}

}  // namespace ldv::gst
