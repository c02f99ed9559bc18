// A topology at work: it passes buffers from pipe to pipe, and restarts a pipe that fails.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>

#include "core/time.h"
#include "tools/run/pipe.h"

namespace ldv::tools::run {

class Flow {
 public:
  // Makes every pipe and checks the stream types. Nothing starts yet.
  explicit Flow(Topology topology);
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  ~Flow();

  // Of each connection.
  const std::vector<std::string>& types() const { return types_; }
  // Until every pipe has ended, or a signal has ended them. Throws when a pipe fails for good.
  void run();

 private:
  struct Node {
    Flow& flow;
    std::size_t place = 0;
    std::vector<std::size_t> inputs;  // Places of connections.
    std::vector<std::size_t> outputs;
    std::shared_ptr<Pipe> pipe;  // Null between a failure and the restart.
    Handle<GstCaps> takes;
    // For the main thread alone.
    bool ended = false;
    unsigned failures = 0;  // In a row.
    Time started_at = 0;
    Time restart_at = kNever;
    std::future<void> stopped;  // The pipeline that failed last.
  };

  std::shared_ptr<Pipe> make(const Node& node) const;
  void check(const Connection& connection);
  void start(Node& node, std::shared_ptr<Pipe> pipe);
  void pass_on(Node& node, GstSample* sample);
  void end(Node& node);
  void pass_back(Node& to, GstEvent* event);
  void look_after(Node& node);
  void on_failure(Node& node, const std::string& cause);
  void end_sources();

  const Topology topology_;
  std::vector<std::string> types_;
  GstClockTime base_time_ = 0;
  bool ending_ = false;
  std::mutex mutex_;  // Guards `stopping_`, and changes of each node's `pipe`.
  std::condition_variable restarted_;
  bool stopping_ = false;
  std::deque<Node> nodes_;
  std::vector<std::shared_ptr<Pipe>> checked_;  // The pipelines that start first.
};

}  // namespace ldv::tools::run
