// Messages that wait for a receiver, in order, and what gives way when there are too many.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/tally.h"
#include "view/notifier.h"

namespace ldv::delivery {

// A change of a view, which stays apart from its JSON so that it can take in later ones.
struct ViewChange {
  Notification notification;
  std::optional<std::vector<Row>> rows;  // The whole view after it, if the receiver wants that.
};

struct Message {
  std::string subject;  // A later message on the same subject makes this one dispensable.
  std::string topic;
  std::string body;  // Made from `change`, if there is one, when the message leaves the backlog.
  std::shared_ptr<ViewChange> change;
  bool retain = false;
  bool is_alert = false;  // It has no subject, and no later message stands for it.
  // Set if its maker keeps it on disk. It is called once the message is delivered, or given up.
  std::function<void()> on_settled;
  std::shared_ptr<const std::string> picture;  // To attach. It is never saved.
};

// When it is full, changes of a view merge, and otherwise the oldest dispensable message goes. So
// the last word on each subject stays, until the limit in bytes is reached too. Alerts go last.
class Backlog {
 public:
  static constexpr std::size_t kMostBytes = 64U << 20U;

  Backlog(std::size_t limit, Tally& tally) : limit_(limit), tally_(tally) {}

  void add(Message message);
  // The oldest. It must not be empty.
  Message take();
  // Oldest first, each with its body.
  std::vector<Message> copy() const;

  std::size_t size() const { return entries_.size(); }
  bool full() const { return size() >= limit_ || bytes_ >= kMostBytes / 2; }

 private:
  struct Entry {
    Message message;
    std::uint64_t number = 0;
    std::size_t bytes = 0;
  };
  using Place = std::list<Entry>::iterator;

  Message remove(Place place);

  std::size_t limit_;
  Tally& tally_;
  std::list<Entry> entries_;
  std::unordered_map<std::string, Place> newest_;  // By subject.
  std::map<std::uint64_t, Place> dispensable_;     // By number.
  std::optional<Place> last_change_;
  std::uint64_t added_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace ldv::delivery
