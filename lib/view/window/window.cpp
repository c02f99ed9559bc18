#include "view/window/window.h"

#include <utility>

#include "core/error.h"
#include "view/flatten.h"

namespace ldv {
namespace {

// With many sources, each look-up misses the cache unless it is announced this far ahead.
constexpr std::size_t kLookAhead = 16;
// So many instants, and the rows that they become downstream, still fit in the processor's cache.
constexpr std::size_t kMaxInstants = 512;

}  // namespace

// Counted here first, since the tally takes a lock.
struct Window::Refusals {
  std::uint64_t unmatched = 0;
  std::uint64_t null = 0;
  std::uint64_t sequence = 0;
  Reading out_of_sequence;

  void report(Tally& tally) const {
    if (unmatched > 0) tally.count("unmatched", unmatched);
    if (null > 0) tally.count("null-value", null);
    if (sequence == 0) return;
    const auto message = [this] {
      return "dropped a reading of \"" + std::string(out_of_sequence.source) + "\" whose seq, " +
             std::to_string(out_of_sequence.seq) + ", was repeated or out of order";
    };
    tally.drop("out-of-sequence", message, sequence);
  }
};

Window::Window(WindowSpec spec, Tally& tally, Overflow overflow)
    : spec_(std::move(spec)), tally_(tally), overflow_(std::move(overflow)) {}

void Window::change(WindowSpec spec) {
  const bool retimed = now_ != kNoTime && (spec.ttl != spec_.ttl || spec.tau != spec_.tau);
  if (retimed) sweep(now_);
  spec_ = std::move(spec);
  if (!retimed) return;
  cursors_.lapsed = cursors_.expired;
  move_cursors(now_);
  open_ = instant_for(now_);
}

void Window::offer(const ReadingBatch& batch, std::size_t first, std::span<const Time> stamps) {
  if (stamps.empty()) return;
  sources_.use(batch.names);
  const bool selective = !spec_.topic.empty() || !spec_.where.matches_everything();
  const Position arrived = cursors_.arrived;
  const std::size_t announced = has_many_sources() ? stamps.size() : 0;
  Refusals refusals;
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    const std::size_t index = first + i;
    if (i + 2 * kLookAhead < announced) {
      sources_.prefetch_slot(batch.sources[index + 2 * kLookAhead]);
      sources_.prefetch_source(batch.sources[index + kLookAhead]);
    }
    if (const Time stamp = stamps[i]; stamp > now_) {
      if (open_ == kNever || open_ < stamp) move_to(stamp);
      now_ = stamp_ = stamp;
    } else if (stamp != kNoTime) {
      stamp_ = std::max(stamp_, stamp);
    } else {
      continue;
    }
    if (selective && !is_member(batch[index])) {
      ++refusals.unmatched;
    } else if (is_null(batch.values[index])) {
      ++refusals.null;
    } else {
      admit(batch, index, refusals);
    }
  }
  tally_.count("admitted", cursors_.arrived - arrived);
  refusals.report(tally_);
}

void Window::advance(Time time) {
  if (time > now_) move_to(time);
  sweep(now_);
  if (open_ <= now_) deliver(open_);
  delivered_time_ =
      std::max(delivered_time_, instant_for(now_ + 1) - std::max<Time>(spec_.step, 1));
}

void Window::finish() {
  if (now_ == kNoTime) return;
  sweep(now_);
  if (open_ != kNever) deliver(now_);
}

Time Window::next_instant() const {
  if (open_ != kNever) return open_;
  return next_move_ == kNever ? kNever : instant_for(next_move_);
}

// Delivers every instant before `time`. With step=0 this runs for each reading.
LDV_FLATTEN void Window::move_to(Time time) {
  for (Time next = next_instant(); next < time; next = next_instant()) {
    sweep(next);
    if (open_ != kNever) deliver(next);
  }
  sweep(time);
  now_ = time;
}

// Moves the cursors to where they are at `time`, and opens an instant if that changes anything.
void Window::move_cursors(Time time) {
  const Position expired = cursors_.expired;
  const Time oldest = expire_through(time - spec_.ttl);
  next_move_ = oldest == kNever ? kNever : oldest + spec_.ttl;
  bool changed = cursors_.expired != expired;
  Position& lapsed = cursors_.lapsed;
  lapsed = std::max(lapsed, cursors_.expired);
  if (spec_.tau < spec_.ttl) {
    for (; lapsed < cursors_.arrived && log_[lapsed].stamp + spec_.tau <= time; ++lapsed) {
      changed = changed || sources_[log_[lapsed].slot].newest == lapsed;
    }
    if (lapsed < cursors_.arrived)
      next_move_ = std::min(next_move_, log_[lapsed].stamp + spec_.tau);
  }
  if (changed && open_ == kNever) open_ = instant_for(time);
}

// Returns the stamp of the oldest reading that is left, or kNever.
[[gnu::always_inline]] inline Time Window::expire_through(Time stamp) {
  const Position arrived = cursors_.arrived;
  const Position announced = has_many_sources() ? arrived - Position{kLookAhead} : 0;
  Position at = cursors_.expired;
  Time oldest = kNever;
  for (; at < arrived; ++at) {
    const Entry& entry = log_[at];
    if (entry.stamp > stamp) {
      oldest = entry.stamp;
      break;
    }
    if (at < announced) __builtin_prefetch(&sources_[log_[at + Position{kLookAhead}].slot]);
    log_.prefetch(at);
    if (entry.owns_attributes()) attribute_bytes_ -= entry.attributes.view().packed().size();
    if (sources_[entry.slot].newest == at) leaving_.push_back(entry.slot);
  }
  cursors_.expired = at;
  log_.drop_before(at);
  return oldest;
}

void Window::deliver(Time time) {
  // Chunks that filled and expired within one step are never sent.
  delivered_log_.drop_before(cursors_.expired);
  if (!leaving_.empty() || !births_.empty() || delivered_log_.end() < log_.end()) {
    deliver_sources_and_chunks();
  }
  batch_.instants.push_back({time, cursors_, static_cast<std::uint32_t>(batch_.births.size()),
                             static_cast<std::uint32_t>(batch_.chunks.size())});
  delivered_ = cursors_;
  delivered_time_ = time;
  open_ = kNever;
  if (batch_.instants.size() == kMaxInstants && overflow_) overflow_(take_until(time));
}

[[gnu::noinline]] void Window::deliver_sources_and_chunks() {
  for (const Slot slot : leaving_) {
    const Position newest = sources_[slot].newest;
    if (newest != kNoPosition && newest < cursors_.expired) sources_.remove(slot);
  }
  leaving_.clear();
  for (Position next = std::max(delivered_log_.end(), log_.begin()); next < log_.end();
       next += Chunk::kSize) {
    delivered_log_.append(log_.chunk_at(next));
    batch_.chunks.push_back(log_.chunk_at(next));
  }
  for (auto& birth : births_) batch_.births.push_back(std::move(birth));
  births_.clear();
}

bool Window::is_member(const Reading& reading) const {
  if (!spec_.topic.empty()) {
    const Value topic = reading.attributes.find("topic").value_or(Null());
    const auto* text = std::get_if<std::string_view>(&topic);
    if (text != nullptr ? *text != spec_.topic : to_text(topic) != spec_.topic) return false;
  }
  return spec_.where.matches(reading);
}

[[gnu::always_inline]] inline void Window::admit(const ReadingBatch& batch, std::size_t index,
                                                 Refusals& refusals) {
  const SourceId id = batch.sources[index];
  Slot slot = sources_.find(id);
  const bool is_new = slot == WindowSources::kUnknown;
  if ((is_new || bytes() >= spec_.max_bytes) && !has_room(is_new)) return;
  if (is_new) {
    slot = sources_.add(id);
    births_.push_back({slot, sources_[slot].name});
  }

  WindowSources::Source& source = sources_[slot];
  if (source.newest < cursors_.expired || source.stamp + spec_.ttl <= now_) {
    source.seq = kNoSeq;
    source.latest_time = kNoTime;
  }
  const Time time = batch.times[index];
  if (const std::int64_t seq = batch.seq(index); seq != kNoSeq) {
    if (seq <= source.seq && !has_restarted(source, seq, time)) {
      if (refusals.sequence++ == 0) refusals.out_of_sequence = batch[index];
      return;
    }
    source.seq = seq;
  }
  source.latest_time = std::max(source.latest_time, time);
  append(source, slot, batch.values[index], batch.attributes(index));
  if (open_ == kNever) open_ = instant_for(now_);
}

bool Window::has_restarted(const WindowSources::Source& source, std::int64_t seq, Time time) const {
  if (time != kNoTime) return time > source.latest_time;
  return static_cast<std::uint64_t>(source.seq) - static_cast<std::uint64_t>(seq) >
         spec_.max_reorder;
}

std::size_t Window::bytes() const {
  return (cursors_.arrived - cursors_.expired) * sizeof(Entry) + attribute_bytes_ +
         sources_.bytes();
}

bool Window::has_room(bool for_new_source) {
  if (bytes() >= spec_.max_bytes) sweep(now_);
  const bool full = bytes() >= spec_.max_bytes;
  if (!full && (!for_new_source || sources_.size() < spec_.max_sources)) return true;

  const auto message = [&] {
    return full ? "the window has reached its limit of " + std::to_string(spec_.max_bytes) +
                      " bytes. Shorten ttl, narrow where, or raise max-bytes."
                : "the window has reached its limit of " + std::to_string(spec_.max_sources) +
                      " sources. Check the source field, or raise max-sources.";
  };
  if (!spec_.drop_past_limits) throw Error(Error::Kind::kLimit, message());
  tally_.drop(full ? Counter("over-max-bytes") : Counter("over-max-sources"),
              [&] { return "dropping readings: " + message(); });
  return false;
}

[[gnu::always_inline]] inline void Window::append(WindowSources::Source& source, Slot slot,
                                                  double value, AttributesView attributes) {
  const Position position = cursors_.arrived;
  if (position % Chunk::kSize == 0) {
    sweep(now_);  // Or a long step would hold on to all that came in it.
    tail_ = std::make_shared<Chunk>(position);
    log_.append(tail_);
  }
  const AttributesView before = source.attributes.view();
  const bool changed = !(before.empty() && attributes.empty()) && before != attributes;
  if (changed) {
    source.attributes = Attributes(attributes);
    attribute_bytes_ += attributes.packed().size();
  }
  const Position back = source.newest < cursors_.expired ? 0 : position - source.newest;
  const auto link = static_cast<std::uint32_t>(2 * back + (changed ? 1 : 0));
  tail_->write(position, stamp_, value, source.attributes, slot, link);
  if (cursors_.lapsed == position) next_move_ = std::min(next_move_, stamp_ + lapse_after());
  source.newest = position;
  source.stamp = stamp_;
  ++cursors_.arrived;
}

[[gnu::noinline]] WindowBatch Window::take_until(Time until) {
  batch_.mark = sequencer_.delta();
  batch_.until = until;
  WindowBatch taken = std::exchange(batch_, {});
  batch_.instants.reserve(std::min(taken.instants.size(), kMaxInstants));
  return taken;
}

WindowBatch Window::key() const {
  WindowBatch key{.mark = sequencer_.key(), .until = now_};
  if (delivered_time_ == kNoTime) return key;
  for (Slot slot = 0; slot < sources_.slot_limit(); ++slot) {
    if (sources_[slot].newest != kNoPosition) key.births.push_back({slot, sources_[slot].name});
  }
  for (Position at = delivered_log_.begin(); at < delivered_log_.end(); at += Chunk::kSize) {
    key.chunks.push_back(delivered_log_.chunk_at(at));
  }
  key.instants.push_back({delivered_time_, delivered_,
                          static_cast<std::uint32_t>(key.births.size()),
                          static_cast<std::uint32_t>(key.chunks.size())});
  return key;
}

}  // namespace ldv
