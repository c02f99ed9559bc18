#include "core/tally.h"

#include <utility>

#include "core/clock.h"

namespace ldv {

Tally::Tally(Warn warn) : clock_(steady_now) {
  if (!warn) return;
  warn_ = [warn = std::move(warn)](const std::string& message, SourceLocation) { warn(message); };
}

Tally::Tally(WarnFrom warn, Clock clock, DebugLog log)
    : warn_(std::move(warn)), clock_(std::move(clock)), log_(log) {}

void Tally::count(Counter cause, std::uint64_t amount, SourceLocation where) {
  if (amount > 0) log_.debug([&] { return cause.name() + (" +" + std::to_string(amount)); }, where);
  const std::scoped_lock lock(mutex_);
  counts_[cause] += amount;
}

void Tally::drop(Counter cause, const std::function<std::string()>& message, std::uint64_t amount,
                 SourceLocation where) {
  const Time now = clock_();
  std::unique_lock lock(mutex_);
  counts_[cause] += amount;
  const auto [last, is_first] = last_dropped_.try_emplace(cause, now);
  const bool is_news = now - std::exchange(last->second, now) >= kQuietTime || is_first;
  lock.unlock();
  if (is_news && warn_) return warn_(message(), where);
  log_.debug([&] { return cause.name() + (" +" + std::to_string(amount)) + ": " + message(); },
             where);
}

std::uint64_t Tally::operator[](Counter cause) const {
  const std::scoped_lock lock(mutex_);
  const auto entry = counts_.find(cause);
  return entry == counts_.end() ? 0 : entry->second;
}

Tally::Counts Tally::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void Tally::clear() {
  const std::scoped_lock lock(mutex_);
  counts_.clear();
  last_dropped_.clear();
}

}  // namespace ldv
