// The base of sinks that send readings, or the changes of a view, to a receiver that may be away.
#pragma once

#include <optional>

#include "alert/journal.h"
#include "delivery/outbox.h"
#include "elements/base/element_type.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"

namespace ldv::gst {

struct DeliverySettings {
  unsigned max_queued = 10'000;
  double drain_timeout = 30;

  template <typename T>
  static void describe(ElementClass<T>& type, std::vector<Counter> causes) {
    type.sink_pad(std::string(kReadingsCaps) + ";" + kViewCaps);
    type.property("max-queued", &DeliverySettings::max_queued, {1, 1e9},
                  "Messages that may wait. Beyond this a recording is held up, and in a live "
                  "stream old ones, but for alerts, give way to later ones on the same source");
    type.property("drain-timeout", &DeliverySettings::drain_timeout, kDuration,
                  "Seconds without a delivery after which to give up, at the end of the stream or "
                  "while a recording is held up");
    causes.insert(causes.end(), {"sent", "rejected", "superseded", "overflow", "undelivered"});
    type.stats("Messages sent, attempts that failed, and messages dropped, by cause", causes);
  }
};

class DeliverySink : public Sink {
 public:
  using Sink::Sink;

 protected:
  // For start(). The subclass then starts a thread that empties the outbox. `spooled` says that
  // it keeps what is left over. `kind` and `address` tell an ldvalert which receiver this is.
  delivery::Outbox& open(const DeliverySettings& settings, const std::string& kind,
                         const std::string& address, bool spooled = false);
  // For stop(), before that thread is stopped. Gives a receiver that works a moment for the rest.
  void close();

  // These call send().
  virtual void on_reading(const Reading& reading) = 0;
  // An alert that an earlier run did not deliver.
  virtual void on_missed_alert(const Reading& alert) { on_reading(alert); }
  virtual void on_change(const Notification& change) = 0;
  // There is something new in the outbox.
  virtual void on_sent() {}

  void send(delivery::Message message);
  // The message that stands for a reading.
  void send(delivery::Message message, const Reading& reading);
  std::vector<Row> view_rows() const { return notifier_->client_rows(); }

 private:
  void on_caps(GstCaps* caps) override;
  void on_buffer(GstBuffer* buffer) override;
  void on_end() override;
  void on_flush() override { notifier_->rewind(); }
  void set_unlocked(bool unlocked) override;
  void follow_journals();
  std::string loss() const;

  std::mutex mutex_;  // Guards the making of the outbox against set_unlocked().
  std::optional<delivery::Outbox> outbox_;
  std::optional<Notifier> notifier_;
  std::string receiver_;
  std::optional<std::vector<std::shared_ptr<alert::Journal>>> journals_;  // Once it has asked.
  Time patience_ = 0;
  bool spooled_ = false;
  bool takes_view_ = false;
  bool recorded_ = false;
  bool gave_up_ = true;
};

}  // namespace ldv::gst
