// Ends a query that runs too long, or whose program is stopping.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "store/database.h"

namespace ldv::channel {

// A query has failed by its own fault, or that of its parameters. Others may still work.
class QueryFailure : public Error {
 public:
  QueryFailure(const std::string& message, bool runaway = false)
      : Error(Kind::kInput, message), runaway_(runaway) {}

  bool runaway() const { return runaway_; }

 private:
  bool runaway_;
};

class Watchdog {
 public:
  Watchdog(store::Database& database, Time limit, std::stop_token stop);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // The steps from here to the next call share the limit.
  void restart() { deadline_.reset(); }
  // For a statement that only reads. Throws a QueryFailure, or an Error if nothing can go on.
  bool step(store::Statement& statement);

 private:
  bool interrupts();

  store::Database& database_;
  Time limit_;
  std::stop_token stop_;
  // Set when SQLite first asks, so that a quick query never reads the clock.
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  bool stepping_ = false;  // To interrupt a statement that writes would end the transaction.
  bool expired_ = false;
};

}  // namespace ldv::channel
