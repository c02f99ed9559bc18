#include "delivery/backlog.h"

#include <algorithm>
#include <set>

#include "format/json/notification.h"

namespace ldv::delivery {
namespace {

constexpr std::size_t kBytesPerEntry = 300;
constexpr std::size_t kBytesPerRow = 100;

std::size_t bytes_of(const Message& message) {
  std::size_t rows = 0;
  if (const auto& change = message.change) {
    rows = change->notification.set.size() + change->notification.removed.size() +
           (change->rows ? change->rows->size() : 0);
  }
  return kBytesPerEntry + 2 * message.subject.size() + message.topic.size() + message.body.size() +
         rows * kBytesPerRow;
}

// Adds to `later` whatever `earlier` says of other sources.
void merge(const Notification& earlier, Notification& later) {
  std::set<std::string_view> settled;
  for (const Row& row : later.set) settled.insert(row.source.view());
  for (const SharedText& source : later.removed) settled.insert(source.view());
  for (const Row& row : earlier.set) {
    if (!settled.contains(row.source.view())) later.set.push_back(row);
  }
  for (const SharedText& source : earlier.removed) {
    if (!settled.contains(source.view())) later.removed.push_back(source);
  }
  std::ranges::sort(later.set, ranks_before);
  std::ranges::sort(later.removed, {}, &SharedText::view);
}

Message with_body(Message message) {
  if (const auto change = std::move(message.change)) {
    format::append_notification(message.body, change->notification, AttributeChoice("*"),
                                change->rows ? &*change->rows : nullptr);
  }
  return message;
}

}  // namespace

void Backlog::add(Message message) {
  const auto count_superseded = [this] {
    tally_.drop("superseded", [] {
      return "the receiver is too far behind, so messages are giving way to later ones on the "
             "same source. Raise max-queued to keep more.";
    });
  };
  if (full() && message.change && last_change_) {
    merge(remove(*last_change_).change->notification, message.change->notification);
    count_superseded();
  }
  const std::size_t bytes = bytes_of(message);
  const auto place = entries_.insert(entries_.end(), {std::move(message), ++added_, bytes});
  bytes_ += bytes;
  if (place->message.change) {
    last_change_ = place;
    return;
  }

  if (!place->message.is_alert) {
    const auto [newest, is_first] = newest_.try_emplace(place->message.subject, place);
    if (!is_first) dispensable_.emplace(newest->second->number, newest->second);
    newest->second = place;
  }
  while ((size() > limit_ || bytes_ > kMostBytes) && !dispensable_.empty()) {
    remove(dispensable_.begin()->second);
    count_superseded();
  }
  while (bytes_ > kMostBytes) {
    const auto is_plain = [](const Entry& entry) { return !entry.message.is_alert; };
    const bool only_alerts = newest_.empty() && !last_change_;
    remove(only_alerts ? entries_.begin() : std::ranges::find_if(entries_, is_plain));
    tally_.drop("overflow", [] { return "64 MB wait for the receiver, so the oldest are lost."; });
  }
}

Message Backlog::take() { return with_body(remove(entries_.begin())); }

std::vector<Message> Backlog::copy() const {
  std::vector<Message> messages;
  messages.reserve(size());
  for (const Entry& entry : entries_) messages.push_back(with_body(entry.message));
  return messages;
}

Message Backlog::remove(Place place) {
  if (last_change_ == place) last_change_.reset();
  if (dispensable_.erase(place->number) == 0) newest_.erase(place->message.subject);
  bytes_ -= place->bytes;
  Message message = std::move(place->message);
  entries_.erase(place);
  return message;
}

}  // namespace ldv::delivery
