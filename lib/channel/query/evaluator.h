// Gives each subscriber of a channel what its query would give, doing once what they all share.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "channel/query/shared_rows.h"

namespace ldv::channel {

// It knows nothing of subscriptions, so any part of them may be given to any number of evaluators.
// The connection is its own. The calls from begin() to end() are made in one transaction.
class Evaluator {
 public:
  // Beyond this many subscribers, their number changes nothing.
  static constexpr std::size_t kMany = 2000;

  Evaluator(store::Database& database, const Channel& channel, Time time_limit,
            std::stop_token stop = {}, const RowFilters& filters = {});

  // With a few `subscribers`, each gets the plain query.
  void begin(const Marks& marks, std::size_t subscribers);
  // True if no arguments would give a result.
  bool is_silent() const;
  // Sets `rows` to JSON objects with commas between, and returns their number. After a
  // QueryFailure, other arguments may still be tried.
  std::size_t evaluate(const Arguments& arguments, std::string& rows);
  void end();

  // How this run is evaluated, in words.
  std::string method() const;

 private:
  std::size_t run(store::Statement& query, const Arguments& arguments, std::string& rows);

  Watchdog watchdog_;
  Body body_;
  store::Statement plain_;
  std::optional<SharedRows> shared_;
  std::optional<store::Statement> rest_;
  bool sharing_ = false;
};

}  // namespace ldv::channel
