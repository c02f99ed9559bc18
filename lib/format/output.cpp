#include "format/output.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace ldv::format {
namespace {

// A live stream has no end at which to find that nothing in it was good.
constexpr std::uint64_t kMaxRejectedAtStart = 1000;
constexpr std::uint64_t kManyRejected = 10;

}  // namespace

std::string at_line(std::uint64_t line) {
  return line == 0 ? "a record" : "line " + std::to_string(line);
}

Output::Output(const ParseOptions& options, bool live, Tally& tally, Receiver receiver)
    : live_(live),
      tally_(tally),
      receiver_(std::move(receiver)),
      queue_(options, live, tally, receiver_.on_readings) {}

void Output::begin(Content content) {
  if (content_ != Content::kUnknown) {
    throw Error(Error::Kind::kInput,
                "the input holds both readings and a view. Send them as separate streams.");
  }
  content_ = content;
}

void Output::add(ReadingBatch batch) {
  accept(Content::kReadings);
  queue_.add(std::move(batch));
}

void Output::add(const ViewStep& step) {
  if (!follow(step)) return;
  accept(Content::kView);
  if (step.key || step.seq == 1) view_.remove_all();
  for (const SharedText& source : step.removed) view_.remove(source.view());
  for (const Row& row : step.set) view_.set(row);
  view_.close_instant(step.time);
  view_changed_ = true;
}

bool Output::follow(const ViewStep& step) {
  const std::uint64_t next = last_seq_.value_or(0) + 1;
  if (!step.key && step.seq > 1 && step.seq != next) {
    if (receiver_.on_key_wanted) receiver_.on_key_wanted();
    if (!last_seq_) {
      first_complaint_ =
          "the view starts part of the way through, and never repeats its whole state. "
          "Set key-interval on the ldvenc that writes it.";
      tally_.drop("before-key", [] {
        return "the view starts part of the way through, so it is skipped until it repeats its "
               "whole state, which ldvenc does every key-interval.";
      });
      return false;
    }
    tally_.drop("missed-change", [&] {
      return "change " + std::to_string(next) +
             " of the view is missing, so rows may be wrong until the view repeats its whole "
             "state, which ldvenc does every key-interval.";
    });
  }
  last_seq_ = step.seq == 0 ? next : step.seq;
  return true;
}

void Output::advance(Time time) {
  if (content_ != Content::kView) return;
  view_.close_instant(time);
  view_changed_ = true;
}

void Output::reject(Counter cause, const std::string& message) {
  if (first_complaint_.empty()) first_complaint_ = message;
  tally_.drop(cause, [&] { return message + " It is skipped, and so are any more like it."; });
  if (++rejected_ >= kMaxRejectedAtStart && live_ && !good_) finish();
}

void Output::flush() {
  queue_.flush();
  if (std::exchange(view_changed_, false)) receiver_.on_view(view_.take());
}

void Output::finish() {
  flush();
  queue_.finish();
  const bool good = good_;
  const std::string complaint = first_complaint_;
  if (good && rejected_ >= std::max(accepted_, kManyRejected)) {
    tally_.drop("mostly-skipped", [&] {
      return "most of the input was skipped: " + std::to_string(rejected_) +
             " records, beginning where " + complaint;
    });
  }
  abandon();
  if (good) return;
  throw Error(Error::Kind::kInput, complaint.empty()
                                       ? "the input is empty: it holds no readings."
                                       : "nothing in the input can be read: " + complaint);
}

void Output::abandon() {
  good_ = false;
  accepted_ = rejected_ = 0;
  first_complaint_.clear();
}

std::optional<ViewBatch> Output::key() const {
  return content_ == Content::kView ? std::optional(view_.key()) : std::nullopt;
}

}  // namespace ldv::format
