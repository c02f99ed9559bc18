// Every source that has been heard of, with its status. Unlike a view, it keeps the failing ones.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "server/history.h"
#include "server/outages.h"

namespace ldv::server {

struct Source {
  struct Point {
    Time stamp;
    double value;
  };

  std::string status;
  Time since = kNoTime;     // When it took on that status, or began to fail for whatever cause.
  Time frozen_at = kNever;  // While it is frozen, when its picture was new.
  Attributes attributes;
  std::int64_t highest_seq = kNoSeq;
  Time own_time = kNoTime;     // The `time` of its newest reading.
  std::uint64_t revision = 0;  // Of the table, when it last changed.
  // Its level has been high since the one, and last was at the other. kNoTime outside a jam.
  Time jammed_since = kNoTime;
  Time jammed_at = kNoTime;
  Time awaited_until = kNever;  // It is forgotten then, unless it reports.
  std::vector<Point> recent;    // Oldest first, and never empty.

  // The camera that it is, or is a zone of.
  std::string camera(std::string_view id) const;
  // When its next reading is long overdue. `interval` is between its polls, or 0 if not known.
  Time silent_at(Time interval) const;
};

class Sources {
 public:
  using Table = std::map<std::string, Source, std::less<>>;

  Sources(Time max_ttl, Outages& outages, Tally& tally);

  // `previous` is the stamp before this arrival, and `correction` takes stamps to the wall clock.
  // Returns whether each seq is above all earlier ones of its source.
  bool add(const History::Arrival& arrival, Time previous, Time correction);
  void expire(Time now);
  // A camera has gone, or has other zones: forgets its sources whose readings are not after `time`.
  void retire(const std::string& camera, Time time);
  void clear();
  // After a refill. Some of its sources may have left the catalogue, and must not stay for long.
  void await_all(Time now);
  void set_jammed_since(const std::string& id, Time time);

  const Table& table() const { return table_; }
  // A client that has seen the table at `cursor` needs only the sources of a later revision than
  // this gives. If it is 0, the client must replace all that it has.
  std::uint64_t seen_at(std::string_view cursor) const;
  std::string cursor() const { return run_ + std::to_string(revision_); }

 private:
  // `correction` is unset for a recording, whose outages are not those of the present.
  bool add(const Reading& reading, Time stamp, std::optional<Time> correction);
  void follow_status(Source& source, const Reading& reading, Time stamp,
                     std::optional<Time> correction);
  bool is_retired(const Reading& reading) const;
  template <typename Gone>
  void erase(Table::iterator from, Table::iterator to, Gone gone);

  Time max_ttl_;
  Outages& outages_;
  Tally& tally_;
  Table table_;
  // Readings and pictures come on different threads, so the last of a retired source may be late.
  struct Retirement {
    Time time;   // As its readings count it.
    Time stamp;  // The latest, at that moment.
  };
  std::map<std::string, Retirement, std::less<>> retired_;
  Time now_ = kNoTime;
  std::string run_;  // Tells this server's cursors from those of the one before it.
  std::uint64_t revision_ = 1;
  std::uint64_t removed_at_ = 1;
  Time next_expiry_ = kNoTime;
};

}  // namespace ldv::server
