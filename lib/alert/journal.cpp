#include "alert/journal.h"

#include <algorithm>

namespace ldv::alert {
namespace {

constexpr std::ptrdiff_t kLeastGrowth = 256 << 10;
constexpr Time kRetryPause = 5 * kSecond;

std::string_view kind_of(std::string_view receiver) {
  return receiver.substr(0, receiver.find(' '));
}

}  // namespace

Journal::Journal(StateFile file, Tally& tally, Time now, std::vector<Alert>& open,
                 const std::string& topic)
    : file_(std::move(file)), tally_(tally) {
  SavedAlerts saved;
  file_->load([&](std::string_view text) { saved = load_alerts(text); });
  open = std::move(saved.open);
  waiting_ = std::move(saved.given);
  for (auto& [number, alert] : waiting_) {
    last_ = numbers_[alert.id] = number;
    alert.topic = topic;
  }
  for (const auto& [name, taken] : saved.taken) {
    receivers_[name].taken = taken;
    last_ = std::max(last_, taken);
  }
  last_of_earlier_runs_ = last_;
  rewrite(now, open);
}

void Journal::add(const std::vector<Alert>& alerts, const std::vector<Alert>& new_peaks, Time now,
                  const OpenAlerts& open) {
  const std::scoped_lock writing(file_mutex_);
  first_added_at_ = std::min(first_added_at_, now);
  std::string lines;
  for (const Alert& alert : alerts) {
    const std::scoped_lock lock(mutex_);
    numbers_[alert.id] = ++last_;
    waiting_[last_] = alert;
    lines += alert_line(alert, last_);
  }
  for (const Alert& alert : new_peaks) lines += alert_line(alert);
  append(std::move(lines), alerts.empty() ? Sync::kNo : Sync::kYes);
  if (is_sound_ ? bytes_until_rewrite_ < 0 : now >= retry_at_) rewrite(now, open());
}

void Journal::close(Time now, const std::vector<Alert>& open) {
  const std::scoped_lock writing(file_mutex_);
  rewrite(now, open, true);
  is_sound_ = false;
  file_.reset();
}

std::vector<Alert> Journal::follow(const std::string& receiver) {
  const std::scoped_lock writing(file_mutex_);
  std::vector<Alert> missed;
  {
    const std::scoped_lock lock(mutex_);
    std::uint64_t inherited = last_of_earlier_runs_;
    for (const auto& [name, other] : receivers_) {
      if (!other.follows && kind_of(name) == kind_of(receiver)) {
        inherited = std::min(inherited, other.taken);
      }
    }
    Receiver& own = receivers_.try_emplace(receiver, Receiver{inherited}).first->second;
    own.follows = own.unsaved = true;
    for (const auto& [number, alert] : waiting_) {
      if (number > own.taken && number <= last_of_earlier_runs_) missed.push_back(alert);
    }
  }
  append({}, Sync::kNo);
  return missed;
}

bool Journal::holds(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  return numbers_.contains(id);
}

void Journal::settle(const std::string& receiver, const std::string& id) {
  {
    const std::scoped_lock lock(mutex_);
    const auto number = numbers_.find(id);
    if (number == numbers_.end()) return;
    Receiver& own = receivers_[receiver];
    own.taken = std::max(own.taken, number->second);
    own.unsaved = true;
  }
  // If the disk is busy, the next write takes it along.
  if (const std::unique_lock writing(file_mutex_, std::try_to_lock); writing) append({}, Sync::kNo);
}

void Journal::append(std::string lines, Sync sync) {
  for (; is_sound_; sync = Sync::kNo) {
    {
      const std::scoped_lock lock(mutex_);
      for (auto& [name, receiver] : receivers_) {
        if (std::exchange(receiver.unsaved, false)) lines += receiver_line(name, receiver.taken);
      }
    }
    if (lines.empty()) return;
    bytes_until_rewrite_ -= std::ssize(lines);
    is_sound_ = file_->append(std::exchange(lines, {}), sync);
  }
}

void Journal::rewrite(Time now, const std::vector<Alert>& open, bool closing) {
  std::string text = version_line();
  std::size_t lost = 0;
  {
    const std::scoped_lock lock(mutex_);
    lost = trim(now, closing);
    for (const auto& [name, receiver] : receivers_) text += receiver_line(name, receiver.taken);
    for (const auto& [number, alert] : waiting_) text += alert_line(alert, number);
  }
  for (const Alert& alert : open) text += alert_line(alert);
  is_sound_ = file_->save(text);
  retry_at_ = now + kRetryPause;
  bytes_until_rewrite_ = std::max(std::ssize(text), kLeastGrowth);
  if (lost == 0) return;
  const auto message = [] {
    return "over " + std::to_string(kMostWaiting) +
           " alerts wait for a receiver, so a restart would lose the oldest.";
  };
  tally_.drop("overflow", message, lost);
}

// Needs `mutex_` too. Returns how many were let go that a receiver has not taken.
std::size_t Journal::trim(Time now, bool closing) {
  const bool all_have_come = now - kRollCall >= first_added_at_;
  if (all_have_come) std::erase_if(receivers_, [](const auto& one) { return !one.second.follows; });
  std::uint64_t taken_by_all = last_;
  for (const auto& [name, one] : receivers_) taken_by_all = std::min(taken_by_all, one.taken);
  const std::uint64_t needless =
      all_have_come || closing ? taken_by_all : std::min(taken_by_all, last_of_earlier_runs_);
  std::size_t lost = 0;
  while (!waiting_.empty() &&
         (waiting_.begin()->first <= needless || waiting_.size() > kMostWaiting)) {
    const auto oldest = waiting_.extract(waiting_.begin());
    numbers_.erase(oldest.mapped().id);
    lost += oldest.key() > taken_by_all ? 1 : 0;
  }
  return lost;
}

}  // namespace ldv::alert
