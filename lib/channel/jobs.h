// What each thread of the service does. No job throws: it reports, and tries again.
#pragma once

#include <condition_variable>
#include <mutex>

#include "channel/options.h"
#include "channel/service.h"

namespace ldv::channel {

class Jobs {
 public:
  Jobs(ServiceOptions options, Log log) : options_(std::move(options)), log_(std::move(log)) {}

  // These go on until they are stopped.
  void keep_feed(const Feed& feed, const Endpoint& endpoint, const std::stop_token& stop);
  void keep_channel(const Channel& channel, const std::stop_token& stop);
  void keep_broker(const Broker& broker, const std::stop_token& stop);
  void keep_site(const Broker& broker, const std::stop_token& stop);
  void keep_inbox(const Broker& broker, const std::stop_token& stop);

  // These return whether all went well.
  bool run_channel(const Channel& channel, const std::stop_token& stop);
  // Delivers while channels run, and once more after they are `evaluated`.
  bool empty_outbox(const Broker& broker, const std::stop_token& evaluated,
                    const std::stop_token& stop);

 private:
  // Tells the brokers' threads that there is something to send.
  void wake_brokers();
  void await_wake(std::uint64_t& seen, const std::stop_token& stop);

  ServiceOptions options_;
  Log log_;
  std::mutex mutex_;  // Guards `wakes_`.
  std::condition_variable_any woken_;
  std::uint64_t wakes_ = 0;
};

}  // namespace ldv::channel
