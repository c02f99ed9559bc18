// The view server: readings and pictures in, HTTP out.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "camera/frame.h"
#include "core/tally.h"
#include "server/cameras.h"
#include "server/options.h"
#include "server/upstream.h"
#include "view/readings.h"

namespace ldv::server {

// It has one thread, which alone touches its state. The calls below, from any thread, queue work
// for it: they wait only while that thread is far behind, and never for a client. What a request
// sees includes all that was queued before it. If earlier work has failed, they throw its error.
class Server {
 public:
  // What it asks of its pipeline, from any thread.
  struct Pipeline {
    std::function<Time()> now;         // It never jumps.
    std::function<Time()> correction;  // The wall clock less that.
    std::function<bool()> is_stalled;
    std::function<Upstream()> upstream;
  };

  // It is listening when this returns. Throws.
  Server(const Options& options, Pipeline pipeline, Tally& tally);
  ~Server();

  // "http://127.0.0.1:8080/"
  const std::string& uri() const;

  // The first call waits, though not for long, for the views to be refilled from history.
  void set_timing(Timing timing);
  void add(std::shared_ptr<const ReadingBatch> batch);
  // `correction` takes the frames' times to the wall clock.
  void add(std::shared_ptr<const camera::FrameBatch> batch, std::vector<Road> roads,
           Time correction);
  // After a seek.
  void restart();
  // At the end of the stream. Returns when the last changes are on their way.
  void finish();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace ldv::server
