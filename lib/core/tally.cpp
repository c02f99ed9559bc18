#include "core/tally.h"

namespace ldv {

void Tally::count(std::string_view cause, std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  auto entry = counts_.find(cause);
  if (entry == counts_.end()) entry = counts_.emplace(cause, 0).first;
  entry->second += amount;
}

void Tally::drop(std::string_view cause, const std::function<std::string()>& message,
                 std::uint64_t amount) {
  count(cause, amount);
  {
    const std::scoped_lock lock(mutex_);
    if (warned_.contains(cause)) return;
    warned_.emplace(cause);
  }
  if (warn_) warn_(message());
}

std::uint64_t Tally::operator[](std::string_view cause) const {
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
