// Takes the batches in the outbox to one broker.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "channel/broker_settings.h"
#include "channel/reporter.h"

namespace ldv::channel {

inline constexpr const char* kExpiryWarning =
    "results that could not be delivered within its retention have been dropped.";

class Courier {
 public:
  virtual ~Courier() = default;

  // Delivers all that can be delivered now. If it throws, the rest is still there, but for what is
  // older than the broker's retention.
  virtual void deliver(Time now) = 0;
};

// For an HTTP or socket broker. Batches go in order, and leave the outbox once they are taken.
std::unique_ptr<Courier> make_network_courier(const std::string& path, const Broker& broker,
                                              Reporter& reporter, std::stop_token stop);

}  // namespace ldv::channel
