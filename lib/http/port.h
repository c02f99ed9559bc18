// One port to which any number of clients push, by TCP or by HTTP POST.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/tally.h"

namespace ldv::http {

// The most that a client may send without completing a record, and the largest POST.
inline constexpr std::size_t kMaxMessageBytes = 16U << 20U;

// For the messages that clients have begun and not finished.
struct UploadLimits {
  std::size_t bytes = 128U << 20U;  // Of all together.
  unsigned seconds = 60;            // Of each. Time in which nobody is served does not count.
};

// What becomes of the clients' bytes.
class Recipient {
 public:
  // Of one TCP client, which is dropped if it throws.
  class Stream {
   public:
    virtual ~Stream() = default;

    // Returns whether the bytes completed a record.
    virtual bool read(std::string_view bytes) = 0;
    virtual void finish() = 0;
    // If so, the connection is reset unless finish() returns, even when the process is killed.
    virtual bool acknowledges() const { return false; }
  };

  virtual ~Recipient() = default;

  virtual std::unique_ptr<Stream> open_stream() = 0;
  // Returns the JSON of the answer. It throws to refuse: with Kind::kWrite, only for now.
  virtual std::string take_post(std::string_view body) = 0;
};

// It has no thread and no queue: clients are served within serve(), and at other times TCP holds
// them back.
class Port {
 public:
  // Port 0 is any free one. Throws if it cannot listen.
  Port(const std::string& host, int number, Recipient& recipient, Tally& tally,
       UploadLimits limits = {});
  ~Port();

  int number() const;
  // Gives each client that is ready a turn. Returns whether anything was.
  bool serve(bool may_wait);
  // Ends a wait, from any thread.
  void wake();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace ldv::http
