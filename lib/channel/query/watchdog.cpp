#include "channel/query/watchdog.h"

#include <sqlite3.h>

#include <utility>

namespace ldv::channel {

Watchdog::Watchdog(store::Database& database, Time limit, std::stop_token stop)
    : database_(database), limit_(limit), stop_(std::move(stop)) {
  constexpr int kInstructions = 2000;
  sqlite3_progress_handler(
      database.handle(), kInstructions,
      [](void* self) { return static_cast<Watchdog*>(self)->interrupts() ? 1 : 0; }, this);
}

Watchdog::~Watchdog() { sqlite3_progress_handler(database_.handle(), 0, nullptr, nullptr); }

bool Watchdog::step(store::Statement& statement) {
  try {
    stepping_ = true;
    const bool more = statement.step();
    stepping_ = false;
    return more;
  } catch (const store::DatabaseError& error) {
    stepping_ = false;
    if (std::exchange(expired_, false)) {
      std::string message = "its query ran for more than ";
      append_seconds(message, limit_);
      throw QueryFailure(message + " s, which is the --timeout.", true);
    }
    if (!error.is_in_statement()) throw;
    throw QueryFailure(error.cause() + ".");
  }
}

bool Watchdog::interrupts() {
  if (!stepping_) return false;
  if (stop_.stop_requested()) return true;
  const auto now = std::chrono::steady_clock::now();
  if (!deadline_) deadline_ = now + std::chrono::microseconds(limit_);
  expired_ = now > *deadline_;
  return expired_;
}

}  // namespace ldv::channel
