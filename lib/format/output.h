// Where a decoder puts what it finds: readings, the instants of a view, and its complaints.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "format/reading_queue.h"
#include "format/view_step.h"
#include "view/view_writer.h"

namespace ldv::format {

struct Receiver {
  std::function<void(ReadingBatch)> on_readings;
  std::function<void(ViewBatch)> on_view;
  // Optional. Part of a view has been missed.
  std::function<void()> on_key_wanted;
};

// A message's first words: "line 7".
std::string at_line(std::uint64_t line);

class Output {
 public:
  Output(const ParseOptions& options, bool live, Tally& tally, Receiver receiver);

  bool live() const { return live_; }
  Tally& tally() { return tally_; }

  // As ReadingQueue::add().
  bool add(Reading& reading, WrittenTime time) {
    accept(Content::kReadings);
    return queue_.add(reading, time);
  }
  void add(ReadingBatch batch);
  // Steps are ignored until a first one or a key. One with seq 0 is taken to be the next.
  void add(const ViewStep& step);
  // The view has not changed up to `time`.
  void advance(Time time);
  // Something sound that holds nothing, such as a feed with no new item.
  void accept_nothing() { good_ = true; }
  // Counts something that is skipped. `message` is a sentence.
  void reject(Counter cause, const std::string& message);

  void flush();
  // Throws if there was nothing good since the last call, or since abandon().
  void finish();
  void abandon();
  // The whole view. Call it after flush().
  std::optional<ViewBatch> key() const;

 private:
  enum class Content { kUnknown, kReadings, kView };

  void accept(Content content) {
    if (content_ != content) begin(content);
    good_ = true;
    ++accepted_;
  }
  void begin(Content content);
  bool follow(const ViewStep& step);

  bool live_;
  Tally& tally_;
  Receiver receiver_;
  ReadingQueue queue_;
  Content content_ = Content::kUnknown;

  ViewWriter view_;
  bool view_changed_ = false;
  std::optional<std::uint64_t> last_seq_;

  bool good_ = false;
  std::uint64_t accepted_ = 0;
  std::uint64_t rejected_ = 0;
  std::string first_complaint_;
};

}  // namespace ldv::format
