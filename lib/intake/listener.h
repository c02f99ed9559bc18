// Readings from any number of clients that push them to one port, by TCP or by HTTP POST.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "format/parse_options.h"
#include "view/readings.h"
#include "view/tally.h"

namespace ldv::intake {

// It has no thread and no queue: clients are served while wait() runs, and at other times TCP holds
// them back. Each connection has a parser of its own.
class Listener {
 public:
  // Port 0 is any free one. Throws if it cannot listen, or an option is wrong.
  Listener(const std::string& host, int port, const format::ParseOptions& options, Tally& tally);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  int port() const;
  // The next readings, or nothing while it is interrupted.
  std::optional<ReadingBatch> wait();
  // From any thread.
  void set_interrupted(bool interrupted);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace ldv::intake
