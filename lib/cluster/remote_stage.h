// Replicas of a stage on other machines, through plain NATS subjects.
//
// Nothing here is stored or retried. A replica whose worker dies, or that misses a message, is
// lost, and the autoscaler replays to a new one. A worker runs only the pipeline that it was
// started with.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "cluster/server_options.h"
#include "cluster/stage.h"
#include "core/tally.h"

namespace ldv::cluster {

struct WorkerPool {
  ServerOptions server;
  std::string group = "default";
  std::string pipeline;
};

// The autoscaler's side.
class RemoteStages {
 public:
  // Throws if no server can be reached.
  RemoteStages(WorkerPool pool, Tally& tally);

  // On the least busy worker. With `to_grow`, null unless one is free.
  std::unique_ptr<Stage> make(bool to_grow);
  // Stages stop waiting for their workers.
  void interrupt() { interrupted_ = true; }

 private:
  const WorkerPool pool_;
  Tally& tally_;
  std::mutex mutex_;  // One is placed at a time, or all would choose the same worker.
  std::atomic<bool> interrupted_ = false;
};

// The worker's side. It serves on this thread until `go_on` says no.
void serve_stages(const WorkerPool& pool, const std::function<std::unique_ptr<Stage>()>& make_stage,
                  const std::function<bool()>& go_on, Tally& tally);

}  // namespace ldv::cluster
