#include "channel/reporter.h"

#include <utility>

#include "core/clock.h"

namespace ldv::channel {

void Reporter::warn(const std::string& message) {
  if (is_news(message)) tell(message);
}

void Reporter::fail(const std::string& message) {
  if (!is_news(message)) return;
  tell(message);
  failing_ = true;
}

void Reporter::recover() {
  if (std::exchange(failing_, false)) tell("it works again.");
}

bool Reporter::is_news(const std::string& message) {
  constexpr std::size_t kMostPerHour = 20;
  const Time now = steady_now();
  std::erase_if(told_, [&](const auto& told) { return now - told.second > kHour; });
  return told_.size() < kMostPerHour && told_.emplace(message, now).second;
}

}  // namespace ldv::channel
