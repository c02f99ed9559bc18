// Counts of what a stage has dropped or done, by cause.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "core/counter.h"
#include "core/log.h"
#include "core/time.h"

namespace ldv {

// All that it counts also goes to its log. Safe to use from any thread.
class Tally {
 public:
  using Counts = std::map<Counter, std::uint64_t>;
  using Warn = std::function<void(const std::string& message)>;
  using WarnFrom = std::function<void(const std::string& message, SourceLocation)>;
  using Clock = std::function<Time()>;

  // A cause that has been away for this long is news again.
  static constexpr Time kQuietTime = kHour;

  // The functions are called without the lock held.
  explicit Tally(Warn warn = {});
  Tally(WarnFrom warn, Clock clock, DebugLog log);

  // Counts something that needs no warning.
  void count(Counter cause, std::uint64_t amount = 1,
             SourceLocation where = SourceLocation::current());
  // Counts, and warns if the cause is news. `message` is called only then, or for the log.
  void drop(Counter cause, const std::function<std::string()>& message, std::uint64_t amount = 1,
            SourceLocation where = SourceLocation::current());

  const DebugLog& log() const { return log_; }
  std::uint64_t operator[](Counter cause) const;
  Counts counts() const;
  void clear();

 private:
  WarnFrom warn_;
  Clock clock_;
  DebugLog log_;
  mutable std::mutex mutex_;  // Guards the two below.
  Counts counts_;
  std::map<Counter, Time> last_dropped_;
};

}  // namespace ldv
