// Runs one channel: reads a snapshot, and commits the results together with what is no longer new.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "channel/partition.h"
#include "channel/query/evaluator.h"
#include "store/write_ahead_log.h"

namespace ldv::channel {

struct RunReport {
  std::size_t questions = 0;  // Different arguments that were evaluated.
  std::size_t failed = 0;     // Those for which the query failed, and
  std::string failure;        // how it did for the first.
  std::size_t batches = 0;
  std::string method;
};

// It holds no lock while it evaluates. If another process has run the channel meanwhile, this run
// is thrown away, so that each row is new to one run only.
class Runner {
 public:
  // `time_limit` is for one subscriber's query, and for the part that all share.
  Runner(const std::string& path, Channel channel, Time time_limit, std::stop_token stop = {},
         Partition partition = {});

  // If it throws, nothing has changed: the same rows are new to the next run.
  RunReport run(Time now);
  // For those who ask the database. The next run that works removes it.
  void record_failure(const std::string& message);

 private:
  struct Snapshot {
    std::int64_t runs = 0;
    bool has_error = false;
    Marks marks;
    Marks versions;
  };

  std::optional<Snapshot> take_snapshot();
  void evaluate(Time now, RunReport& report);
  // What the subscriptions with these arguments are told. Empty for nothing.
  const std::string& answer(std::string_view arguments, RunReport& report);
  bool commit(const Snapshot& snapshot, Time now, const RunReport& report);

  Channel channel_;
  std::stop_token stop_;
  Partition partition_;
  store::Database writer_;
  store::Database reader_;
  store::LogLimit log_limit_;
  Evaluator evaluator_;
  std::optional<store::Statement> spool_;

  // Of the run in hand.
  std::string run_id_;
  std::size_t runaways_ = 0;
  Arguments arguments_;
  std::string rows_;
  std::string members_;
};

}  // namespace ldv::channel
