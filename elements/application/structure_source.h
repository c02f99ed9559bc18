// The base of sources that are handed GstStructures, on any thread, and give them as readings.
#pragma once

#include <deque>
#include <optional>

#include "core/blocking_queue.h"
#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "format/reading_mapper.h"

namespace ldv::gst {

// The structures are read on the streaming thread, by the rules for a JSON object.
class StructureSource : public Source {
 public:
  using Source::Source;

  void stop() override;

 protected:
  static constexpr std::size_t kMostWaiting = 100'000;

  struct Inbox {
    std::deque<Handle<GstStructure>> waiting;
    bool ended = false;    // Nothing follows what is waiting.
    bool stopped = false;  // Since it last ran.
  };

  // For start(). Throws if an option is wrong.
  void begin(const format::ParseOptions& options, Timing timing);
  // Counts a structure for which there is no room. Call it without the inbox's lock.
  void count_overflow();
  BlockingQueue<Inbox>& inbox() { return inbox_; }

  // On the streaming thread: on_silence() is called whenever nothing has come for patience().
  virtual Time patience() const { return kNever; }
  virtual void on_silence() {}
  // Of the seek that the next segment answers.
  virtual guint32 seek_seqnum() const { return GST_SEQNUM_INVALID; }

 private:
  struct Run {
    Run(const format::ParseOptions& options, Tally& tally);

    std::deque<ReadingBatch> ready;
    format::Output output;
    format::ReadingMapper mapper;
  };

  Handle<GstCaps> choose_caps(Handle<GstCaps> allowed) override;
  GstFlowReturn create(Handle<GstBuffer>& buffer) override;
  void set_unlocked(bool unlocked) override { inbox_.set_interrupted(unlocked); }
  GstFlowReturn read_some();

  BlockingQueue<Inbox> inbox_;
  Timing timing_ = Timing::kReceipt;
  std::optional<Run> run_;
};

}  // namespace ldv::gst
