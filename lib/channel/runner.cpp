#include "channel/runner.h"

#include <absl/strings/str_format.h>

#include "channel/batches.h"
#include "channel/catalog.h"
#include "channel/subscriptions.h"
#include "core/log.h"

namespace ldv::channel {
namespace {

using store::Statement;

constexpr Time kResultsKept = 86'400 * kSecond;
// A run with nothing to tell is only recorded for a channel whose period a restart would upset.
constexpr Time kLongPeriod = 60 * kSecond;
constexpr std::size_t kMostRunaways = 3;

}  // namespace

Runner::Runner(const std::string& path, Channel channel, Time time_limit, std::stop_token stop,
               Partition partition)
    : channel_(std::move(channel)),
      stop_(std::move(stop)),
      partition_(partition),
      writer_(open_durably(path)),
      reader_(path, store::Access::kRead),
      evaluator_(reader_, channel_, time_limit, stop_) {
  // Batches, and a pull channel's results by their id. It only reaches the disk if it is large.
  reader_.execute("CREATE TEMP TABLE ldv_spool (broker, id, json)");
  spool_.emplace(reader_, "INSERT INTO ldv_spool VALUES (?, ?, ?)");
}

RunReport Runner::run(Time now) {
  log_limit_.enforce(writer_, stop_);
  RunReport report;
  // It is never committed, which also empties the spool.
  const store::Transaction reading(reader_);
  const std::optional<Snapshot> snapshot = take_snapshot();
  if (!snapshot) return report;
  Statement count(
      reader_, "SELECT count(*) FROM (SELECT 1 FROM ldv_subscriptions WHERE channel = ? LIMIT ?)");
  const auto subscribers =
      count.with(channel_.id, std::int64_t{Evaluator::kMany}).run().value_or(0);
  if (subscribers > 0) {
    evaluator_.begin(snapshot->marks, subscribers);
    report.method = evaluator_.method();
    if (!evaluator_.is_silent()) evaluate(now, report);
    evaluator_.end();
  }
  if (report.failed > 0 && report.failed == report.questions) throw QueryFailure(report.failure);
  const bool idle = report.batches == 0 && report.failed == 0 && !snapshot->has_error &&
                    snapshot->marks == snapshot->versions && channel_.period < kLongPeriod;
  if (!idle && !commit(*snapshot, now, report)) report.batches = 0;
  DebugLog().debug([&] {
    return absl::StrFormat("channel %s: %d questions, %d of which failed, gave %d batches",
                           channel_.name, report.questions, report.failed, report.batches);
  });
  return report;
}

void Runner::record_failure(const std::string& message) {
  Statement(writer_, "UPDATE ldv_channels SET error = ?1 WHERE id = ?2 AND error IS NOT ?1")
      .with(message, channel_.id)
      .run();
}

// Nothing if the channel has been dropped.
std::optional<Runner::Snapshot> Runner::take_snapshot() {
  Statement channel(reader_, "SELECT runs, error FROM ldv_channels WHERE id = ?");
  if (!channel.with(channel_.id).step()) return std::nullopt;
  Snapshot snapshot{channel.integer(0), !channel.is_null(1)};
  Statement row(reader_,
                "SELECT dataset, m.version, d.version FROM ldv_marks m "
                "JOIN ldv_datasets d ON d.id = dataset WHERE channel = ?");
  for (row.with(channel_.id); row.step();) {
    snapshot.marks[row.integer(0)] = row.integer(1);
    snapshot.versions[row.integer(0)] = row.integer(2);
  }
  return snapshot;
}

void Runner::evaluate(Time now, RunReport& report) {
  run_id_ = random_token().substr(0, 8);
  runaways_ = 0;
  BatchWriter batches(channel_.name, now, [&](std::int64_t broker, std::string_view batch) {
    spool_->with(broker, std::optional<std::int64_t>(), batch).run();
    ++report.batches;
  });
  Statement row(reader_,
                "SELECT arguments, broker, id FROM ldv_subscriptions WHERE channel = ? "
                "ORDER BY arguments, broker");
  std::string arguments;
  std::string_view members;
  for (row.with(channel_.id); row.step();) {
    if (row.text(0) != arguments) {
      batches.end_entry();
      members = answer(arguments = row.text(0), report);
    }
    if (!members.empty()) batches.add(row.integer(1), row.integer(2), members);
  }
  batches.finish();
}

const std::string& Runner::answer(std::string_view arguments, RunReport& report) {
  if (stop_.stop_requested()) throw Error(Error::Kind::kLimit, "it was stopped.");
  members_.clear();
  if (!partition_.holds(arguments)) return members_;
  ++report.questions;
  read_arguments(arguments, arguments_);
  std::size_t count = 0;
  try {
    count = evaluator_.evaluate(arguments_, rows_);
  } catch (const QueryFailure& failure) {
    const std::string message =
        (arguments_.empty() ? ""
                            : "for the arguments " + std::string(arguments.substr(0, 200)) + ", ") +
        failure.what();
    if (report.failed++ == 0) report.failure = message;
    if (failure.runaway() && ++runaways_ == kMostRunaways) throw QueryFailure(message);
  }
  if (count == 0) return members_;
  if (channel_.push) return members_.append("\"results\":[").append(rows_) += ']';
  // A run's ids are in order, which keeps their index quick to write.
  const std::string id = run_id_ + absl::StrFormat("%08x", report.questions) + random_token();
  spool_->with(std::optional<std::int64_t>(), id, '[' + rows_ + ']').run();
  return members_ = "\"count\":" + std::to_string(count) + R"(,"result":")" + id + '"';
}

bool Runner::commit(const Snapshot& snapshot, Time now, const RunReport& report) {
  store::Transaction transaction(writer_);
  Statement(writer_,
            "UPDATE ldv_channels SET runs = runs + 1, last_run = ?, error = nullif(?, '') "
            "WHERE id = ? AND runs = ?")
      .with(now, report.failure, channel_.id, snapshot.runs)
      .run();
  if (writer_.changes() == 0) return false;
  Statement mark(writer_, "UPDATE ldv_marks SET version = ? WHERE channel = ? AND dataset = ?");
  for (const auto& [dataset, version] : snapshot.versions)
    mark.with(version, channel_.id, dataset).run();

  Statement(writer_, "DELETE FROM ldv_results WHERE channel = ? AND time < ?")
      .with(channel_.id, now - kResultsKept)
      .run();
  const std::string since = write_marks(snapshot.marks);
  Statement post(
      writer_,
      "INSERT INTO ldv_outbox (broker, body, since) SELECT id, ?, ? FROM ldv_brokers WHERE id = ?");
  Statement keep(writer_, "INSERT INTO ldv_results VALUES (?, ?, ?, ?)");
  for (Statement row(reader_, "SELECT broker, id, json FROM ldv_spool"); row.step();) {
    if (row.is_null(0)) {
      keep.with(row.text(1), channel_.id, now, row.text(2)).run();
    } else {
      post.with(row.text(2), since, row.integer(0)).run();
    }
  }
  transaction.commit();
  return true;
}

}  // namespace ldv::channel
