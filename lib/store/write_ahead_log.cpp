#include "store/write_ahead_log.h"

#include <sqlite3.h>

#include <chrono>
#include <filesystem>
#include <thread>

namespace ldv::store {
namespace {

constexpr std::chrono::seconds kLongestWait{10};
constexpr std::chrono::milliseconds kPause{20};

// Returns the first status that is not SQLITE_BUSY, if one comes in time.
template <typename Attempt>
int while_busy(const Attempt& attempt) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  for (;; std::this_thread::sleep_for(kPause)) {
    const int status = attempt();
    if (status != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) return status;
  }
}

std::uintmax_t log_size(const Database& database) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(
      sqlite3_filename_wal(sqlite3_db_filename(database.handle(), "main")), error);
  return error ? 0 : size;
}

}  // namespace

// The change turns a read into a write, and for that SQLite never calls the busy handler.
void use_write_ahead_log(Database& database) {
  constexpr const char* kChange = "PRAGMA journal_mode = WAL";
  const int status = while_busy(
      [&] { return sqlite3_exec(database.handle(), kChange, nullptr, nullptr, nullptr); });
  if (status != SQLITE_OK) database.execute(kChange);  // For its error.
  database.execute("PRAGMA journal_size_limit = 16000000");
}

void LogLimit::enforce(Database& database, const std::stop_token& stop) {
  const std::uintmax_t size = log_size(database);
  if (size < given_up_at_) given_up_at_ = 0;
  if (size < std::max(kBytes, 2 * given_up_at_)) return;
  // Writers are locked out while a checkpoint waits, so it is tried often and briefly.
  const Time patience = database.integer("PRAGMA busy_timeout") * 1000;
  database.set_patience(kSecond / 100);
  const int status = while_busy([&] {
    if (stop.stop_requested() || log_size(database) < kBytes) return SQLITE_OK;
    return sqlite3_wal_checkpoint_v2(database.handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                                     nullptr);
  });
  database.set_patience(patience);
  given_up_at_ = status == SQLITE_OK ? 0 : size;
}

}  // namespace ldv::store
