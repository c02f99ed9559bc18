// Runs the replicas of a stage, each on a thread, and as many as its latency calls for.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "cluster/governor.h"
#include "cluster/key_assignment.h"
#include "core/tally.h"

namespace ldv::cluster {

// Durations are seconds.
struct ScalingOptions {
  std::string key = "source";
  double max_latency = 1.5;
  double warm_up = 600;
  double cool_down = 60;
  unsigned min_replicas = 1;
  unsigned max_replicas = 8;
  std::uint64_t max_bytes = std::uint64_t{1} << 30;
};

class Autoscaler {
 public:
  // Called on the replica's thread. With `to_grow`, it returns null unless there is room for one
  // more. It may throw an Outage.
  using MakeStage = std::function<std::unique_ptr<Stage>(bool to_grow)>;

  struct Output {
    Batches batches;
    bool last = false;
  };
  struct Status {
    Time latency = 0;
    unsigned replicas = 0;
    bool breached = false;
  };

  Autoscaler(ScalingOptions options, MakeStage make_stage, std::function<Time()> now, Tally& tally);
  ~Autoscaler();

  // Waits for room. A recording is held back sooner than a live stream. False once interrupted.
  bool add(std::shared_ptr<const ReadingBatch> batch, Time arrival, bool live);
  void end();
  // Waits for the next output, in the order of time. Nothing once interrupted. Throws a stage's
  // error.
  std::optional<Output> take();
  void interrupt();

  // Call it about once a second.
  Status steer();
  void set_bounds(unsigned least, unsigned most);
  unsigned replicas() const;

 private:
  struct Worker {
    std::thread thread;
    bool gone = false;
    Time busy = 0;  // Since the last call of steer().
    Time busy_since = kNoTime;
    double load = 0;
  };

  void start(ReplicaId id, bool to_grow);
  void work(ReplicaId id, bool to_grow);
  void work_with(Stage& stage, ReplicaId id);
  std::vector<ReplicaId> lightest_first() const;
  void follow(Governor::Advice advice);

  ScalingOptions options_;
  const MakeStage make_stage_;
  const std::function<Time()> now_;
  Tally& tally_;
  ReadingsBuilder builder_;  // For take().

  mutable std::mutex mutex_;  // Guards all below, and the bounds in `options_`.
  std::condition_variable changed_;
  KeyAssignment assignment_;
  Governor governor_;
  std::map<ReplicaId, Worker> workers_;
  Time steered_at_ = kNoTime;
  Time worst_ = 0;
  Time refused_at_ = kNever;  // Load that could not be split is looked at again in the next period.
  bool short_of_memory_ = false;
  bool interrupted_ = false;
  std::exception_ptr failure_;
};

// In Prometheus's text format.
std::string metrics_of(const std::string& stage, const Autoscaler::Status& status,
                       double max_latency, std::uint64_t breaches);

}  // namespace ldv::cluster
