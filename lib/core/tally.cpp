#include "core/tally.h"

namespace ldv {

void Tally::count(Counter cause, std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  counts_[cause] += amount;
}

void Tally::drop(Counter cause, const std::function<std::string()>& message, std::uint64_t amount) {
  count(cause, amount);
  {
    const std::scoped_lock lock(mutex_);
    if (!warned_.insert(cause).second) return;
  }
  if (warn_) warn_(message());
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
  warned_.clear();
}

}  // namespace ldv
