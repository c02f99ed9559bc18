// Packs a run's results into the JSON batches that brokers are sent.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/time.h"

namespace ldv::channel {

class BatchWriter {
 public:
  using Done = std::function<void(std::int64_t broker, std::string_view batch)>;

  BatchWriter(std::string_view channel, Time time, Done done);

  // Calls with the same broker and `members` may follow each other without a call of end_entry(),
  // and then share an entry. `members` are what the entry has beside its subscriptions.
  void add(std::int64_t broker, std::int64_t subscription, std::string_view members);
  void end_entry();
  void finish();

 private:
  std::string heading_;
  std::string run_id_;
  std::size_t batches_ = 0;
  Done done_;
  std::map<std::int64_t, std::string> open_;  // By broker.
  std::int64_t broker_ = 0;
  std::string subscriptions_;  // Of the open entry.
  std::string_view members_;
};

}  // namespace ldv::channel
