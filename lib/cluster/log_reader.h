// Reads a stream in order, with no gap and no repeat, whatever becomes of its servers.
#pragma once

#include <map>
#include <optional>

#include "cluster/log_layout.h"
#include "core/tally.h"

namespace ldv::cluster {

struct ReaderOptions : ServerOptions {
  std::string stream;
  int partition = -1;  // All.
  double rewind = 0;
};

// The position is kept here. The server's consumer only delivers, and is replaced at the first
// doubt.
class LogReader {
 public:
  struct Entry {
    std::optional<Message> message;  // Without one, it only tells that nothing is left.
    Time time = kNoTime;             // When the log received it.
    bool is_last = true;             // So far.
  };

  // Throws if no server can be reached. Reading starts `rewind` before this call.
  LogReader(ReaderOptions options, Tally& tally);
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  // Nothing while the stream does not exist, or cannot be reached.
  const std::optional<Layout>& layout() const { return layout_; }
  bool is_missing() const { return missing_; }
  // Returns within a tenth of a second, or a few of Connection::kTimeout in an outage.
  std::optional<Entry> next();

 private:
  struct Writer {
    double number = 0;
    std::uint64_t sequence = 0;  // Of that message.
    Time heard_at = 0;
    int doubts = 0;  // Nodes that have lacked the next.
  };
  struct Consumer {
    Subscription inbox;
    std::string inbox_subject;
    std::string pull_subject;
    std::uint64_t delivered = 0;
    std::uint64_t wanted = 0;  // Of the pull that is open.
    Time heard_at = 0;
    Time checked_at = 0;
    std::uint64_t last_at_check = 0;  // The stream's last message then.
    std::uint64_t suspected_at = 0;   // `next_`, when a message seemed overdue.
    bool drained = false;
  };

  std::optional<LogState> look_up();
  bool open();
  void pull();
  std::optional<Entry> receive();
  bool is_next(const Message& message, std::uint64_t sequence, Time time);
  std::optional<Entry> on_idle();
  bool is_behind(std::uint64_t last);
  void recover(const Outage& outage);

  const ReaderOptions options_;
  Tally& tally_;
  const Time since_;
  Connection connection_;
  std::optional<Layout> layout_;
  std::int64_t created_ = 0;
  bool missing_ = false;
  std::uint64_t next_ = 0;  // The sequence number to go on from. 0 until `since_` is looked up.
  std::optional<Consumer> consumer_;
  std::map<std::string, Writer> writers_;
  Time forget_at_ = 0;
  std::uint64_t seen_until_ = 0;  // `next_`, before it was last set back.
};

}  // namespace ldv::cluster
