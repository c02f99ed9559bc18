#include "elements/alert/delivery_sink.h"

#include <utility>

#include "core/archive.h"
#include "elements/alert/alert_query.h"
#include "elements/base/live_clock.h"
#include "view/shifted.h"

namespace ldv::gst {
namespace {

using Wait = delivery::Outbox::Wait;

constexpr Time kStopTimeout = 2 * kSecond;

}  // namespace

delivery::Outbox& DeliverySink::open(const DeliverySettings& settings, const std::string& kind,
                                     const std::string& address, bool spooled) {
  receiver_ = kind + ' ' + std::to_string(crc32_of(address));  // An address may hold a password.
  journals_.reset();
  spooled_ = spooled;
  patience_ = from_seconds(settings.drain_timeout);
  gave_up_ = false;
  notifier_.emplace(Notifier::Spec{.tolerance = {.attributes = AttributeChoice("*")}},
                    [this](const Notification& change) {
                      const Time correction = view_correction(gst(), sink_pad());
                      correction == 0 ? on_change(change) : on_change(shifted(change, correction));
                    });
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

void DeliverySink::send(delivery::Message message, const Reading& reading) {
  const std::string id = takes_view_ ? "" : alert::id_of(reading);
  if (id.empty()) return send(std::move(message));
  message.is_alert = true;
  message.subject.clear();
  for (const auto& journal : *journals_) {
    if (!journal->holds(id)) continue;
    message.on_settled = [journal, id, receiver = receiver_] { journal->settle(receiver, id); };
  }
  send(std::move(message));
}

void DeliverySink::follow_journals() {
  journals_.emplace();
  ReadingsBuilder readings;
  for (const AlertAnswer& answer : query_alerts(sink_pad())) {
    if (!answer.journal || std::ranges::count(*journals_, answer.journal) > 0) continue;
    journals_->push_back(answer.journal);
    for (const alert::Alert& alert : answer.journal->follow(receiver_)) {
      add_reading(alert, readings);
    }
  }
  const ReadingBatch missed = readings.take();
  for (std::size_t i = 0; i < missed.size(); ++i) on_missed_alert(missed[i]);
}

void DeliverySink::on_caps(GstCaps* caps) {
  takes_view_ = has_type(caps, kViewCaps);
  recorded_ = timing_of(caps) == Timing::kRecorded;
  if (!takes_view_ && !journals_) follow_journals();
}

void DeliverySink::on_buffer(GstBuffer* buffer) {
  if (takes_view_) {
    if (!notifier_->process(*batch_of<ViewBatch>(buffer))) request_key_frame(sink_pad());
    return notifier_->finish();
  }
  const auto batch = batch_of<ReadingBatch>(buffer);
  if (!journals_) follow_journals();  // It came without caps.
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
          : journals_ && !journals_->empty()
              ? ". The next run sends the alerts among them."
              : ". drain-timeout says how long to wait at the end of the stream.");
}

}  // namespace ldv::gst
