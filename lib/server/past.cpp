#include "server/past.h"

#include <chrono>

#include "core/clock.h"
#include "store/jams.h"
#include "store/recall.h"

namespace ldv::server {
namespace {

constexpr unsigned kMostWaitingQueries = 100;
constexpr Time kLongestQuery = 30 * kSecond;
constexpr std::chrono::seconds kLongestRefill{15};
// An hour of 10,000 cameras, and a little more.
constexpr std::int64_t kMostRefilled = 1'500'000;
// A live batch has one stamp, so this is how far off a refilled reading's may be.
constexpr Time kRefillStep = kSecond / 10;

struct Deadline {
  static constexpr int kInstructionsPerLook = 100'000;

  const std::atomic<bool>& stopping;
  Time time;

  bool has_passed() const { return stopping || steady_now() > time; }
};

}  // namespace

template <typename Work>
auto Past::start(Work work) {
  using Outcome = std::invoke_result_t<Work, store::Snapshot&>;
  const auto run = [this, work = std::move(work), asked_at = steady_now()] {
    Deadline deadline{stopping_, asked_at + kLongestQuery};
    try {
      store::Snapshot snapshot(path_);
      sqlite3_progress_handler(
          snapshot.database.handle(), Deadline::kInstructionsPerLook,
          [](void* own) -> int { return static_cast<Deadline*>(own)->has_passed(); }, &deadline);
      return work(snapshot);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kLimit) throw;
      throw http::Refusal(http::kUnavailable,
                          deadline.has_passed()
                              ? "the history has not answered within 30 s. Ask for less of it."
                              : error.what());
    }
  };
  const auto task = std::make_shared<std::packaged_task<Outcome()>>(run);
  auto result = task->get_future();
  threads_.add([task] { (*task)(); });
  return result;
}

Past::Result Past::ask(Query query) {
  if (!exists()) {
    throw http::Refusal(http::kNotFound,
                        "this server keeps no history. Run ldv watch with --history history.db, or "
                        "set history of ldvserversink to the database of an ldvstoresink.");
  }
  if (threads_.backlog() >= kMostWaitingQueries) {
    throw http::Refusal(http::kUnavailable, "too many queries of the history wait. Try later.");
  }
  return std::make_shared<Result::element_type>(start(std::move(query)));
}

Hub::Memory Past::remember(Time since, Time until, Tally& tally) {
  if (!exists()) return {};
  auto loading = start([since, until](store::Snapshot& snapshot) {
    Hub::Memory memory;
    if (since >= until) return memory;
    for (ReadingBatch& batch : recall(snapshot, {"", since, until}, kRefillStep, kMostRefilled)) {
      memory.readings.push_back(std::make_shared<const ReadingBatch>(std::move(batch)));
    }
    for (const store::Jam& jam : find_jams(snapshot, {"", until})) {
      if (jam.is_open) memory.jams_began[jam.source] = jam.began;
    }
    return memory;
  });
  std::string cause = "the history is slow to read, so the views start empty.";
  try {
    if (loading.wait_for(kLongestRefill) == std::future_status::ready) return loading.get();
  } catch (const std::exception& error) {
    cause = std::string("history: ") + error.what();
  }
  tally.drop("no-history", [&] { return cause; });
  return {};
}

}  // namespace ldv::server
