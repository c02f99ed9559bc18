// The log of jams: when each began and ended, and a picture from when it was raised.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "store/snapshot.h"

namespace ldv::store {

// A jam is known by its source and `began`, so telling of one twice does no harm.
struct Jam {
  std::string id;
  std::string source;
  std::string name;  // Empty if it is unknown, as are the next two.
  std::string carriageway;
  std::string picture;  // Only for writing.
  Time began = 0;
  Time until = 0;  // Its end, or how far it is known to have lasted.
  bool is_open = false;
  double peak = HUGE_VAL;  // Not finite if it is unknown.
};

// A jam of which nothing has been heard for this long is over, as after a night without the
// service.
inline constexpr Time kLongestUnheardJam = kHour;

// These five are called in a transaction.
// A jam that has just been raised, or has just ended. Of two endings, the first counts.
void log_jam(Database& database, std::int64_t dataset, const Jam& jam);
// Brings the peaks of jams that go on up to date, and says that they have lasted until `now`.
void prolong_jams(Database& database, std::int64_t dataset, const std::vector<Jam>& open, Time now);
// Ends those of which nobody knows any more, where they were last known to last. Later word of
// one still counts.
void end_other_jams(Database& database, std::int64_t dataset, const std::vector<Jam>& open);
// Ends for good those that have not been heard of for too long, where they were last known to last.
void end_unheard_jams(Database& database, std::int64_t dataset, Time now);
// Those that had ended by then, with their pictures.
void remove_jams_before(Database& database, std::int64_t dataset, Time time);

// Those that lasted into the selection's time, newest first.
std::vector<Jam> find_jams(Snapshot& snapshot, const Selection& selection, std::int64_t most = -1);
// Empty if the jam has none, and nothing if there is no such jam.
std::optional<std::string> picture_of_jam(Snapshot& snapshot, const std::string& id);

std::string jams_as_csv(const std::vector<Jam>& jams, const format::TimeReader& zone);

}  // namespace ldv::store
