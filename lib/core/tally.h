// Counts of what a stage has dropped or done, by cause.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "core/counter.h"

namespace ldv {

// Safe to use from any thread.
class Tally {
 public:
  using Counts = std::map<Counter, std::uint64_t>;
  using Warn = std::function<void(const std::string& message)>;

  // `warn` is called without the lock held.
  explicit Tally(Warn warn = {}) : warn_(std::move(warn)) {}

  // Counts something that needs no warning.
  void count(Counter cause, std::uint64_t amount = 1);
  // Counts, and warns the first time for each cause; `message` is only called then.
  void drop(Counter cause, const std::function<std::string()>& message, std::uint64_t amount = 1);

  std::uint64_t operator[](Counter cause) const;
  Counts counts() const;
  void clear();

 private:
  Warn warn_;
  mutable std::mutex mutex_;  // Guards the two below.
  Counts counts_;
  std::set<Counter> warned_;
};

}  // namespace ldv
