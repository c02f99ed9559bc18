// Publishes readings to a stream: in order for each source, and none lost.
#pragma once

#include <array>
#include <deque>
#include <exception>
#include <thread>

#include "cluster/log_layout.h"
#include "cluster/payloads.h"
#include "core/blocking_queue.h"

namespace ldv::cluster {

struct WriterOptions : ServerOptions {
  std::string stream;
  unsigned replicas = 1;
  unsigned partitions = 0;  // 0: as many as the stream has, or 1.
  double retention = 86'400;
  double drain_timeout = 60;
  std::uint64_t max_bytes = 256U << 20;
};

// One message is in flight at a time, and is sent again with the same number until it is
// acknowledged. What comes meanwhile becomes the next message, so they grow with the load.
class LogWriter {
 public:
  struct Content {
    bool live = false;  // When the queue is full, drop instead of waiting.
    Time lease = 0;     // Of a view's rows. 0 for readings.
  };

  // Throws if no server can be reached.
  LogWriter(WriterOptions options, Tally& tally);
  // Gives what is left a moment to go.
  ~LogWriter();

  // Once, before write().
  void begin(Content content);
  // These two throw a failure that will not pass, and when they have waited `drain_timeout` in
  // vain.
  void write(std::shared_ptr<const ReadingBatch> batch);
  void drain();
  // While set, neither waits.
  void set_interrupted(bool interrupted) { queue_.set_interrupted(interrupted); }

 private:
  struct Piece {
    std::string frames;
    std::size_t readings = 0;
  };
  struct State {
    std::deque<std::shared_ptr<const ReadingBatch>> batches;
    std::size_t bytes = 0;    // In `batches` or in flight,
    std::size_t waiting = 0;  // and as readings.
    bool opened = false;
    bool stopping = false;
    std::string trouble;  // The last outage.
    std::exception_ptr failure;
  };

  void run();
  void open();
  std::vector<std::shared_ptr<const ReadingBatch>> take();
  void send(const std::vector<std::shared_ptr<const ReadingBatch>>& batches);
  void publish(unsigned partition, Piece& piece);
  void persist(const std::function<void()>& attempt);
  void wait(BlockingQueue<State>::Locked& queue, const std::function<bool()>& done);

  const WriterOptions options_;
  Tally& tally_;
  // For the thread alone.
  Connection connection_;
  Content content_;
  Layout layout_;
  const std::size_t largest_;
  Packer packer_;
  const std::string name_ = unique_name();
  std::array<std::uint64_t, kMostPartitions> messages_{};

  BlockingQueue<State> queue_;
  std::thread thread_;
};

}  // namespace ldv::cluster
