// Readings from any number of clients that push them to one port, by TCP or by HTTP POST.
#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "format/parse_options.h"
#include "http/port.h"
#include "view/readings.h"

namespace ldv::intake {

// Clients are served while wait() runs. Each connection has a parser of its own.
class Listener : http::Recipient {
 public:
  // Port 0 is any free one. Throws if it cannot listen, or an option is wrong.
  Listener(const std::string& host, int port, const format::ParseOptions& options, Tally& tally);

  int port() const { return port_.number(); }
  // The next readings, or nothing while it is interrupted.
  std::optional<ReadingBatch> wait();
  // From any thread.
  void set_interrupted(bool interrupted);

 private:
  std::unique_ptr<Stream> open_stream() override;
  std::string take_post(std::string_view body) override;

  format::ParseOptions options_;
  Tally& tally_;
  ReadingsBuilder readings_;
  std::atomic<bool> interrupted_ = false;
  http::Port port_;
};

}  // namespace ldv::intake
