#include "view/view_writer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/name_map.h"
#include "view/slots.h"

namespace ldv {

struct ViewWriter::State {
  struct Entry {
    SharedText source;  // Owns the key in `slots`.
    std::optional<Row> written;
    std::optional<Row> pending;
    bool touched = false;
  };

  NameMap<Slot> slots;
  SlotPool pool;
  std::vector<Entry> entries;
  std::vector<Slot> touched;
  Sequencer sequencer;
  ViewBatch batch;
  Time now = kNoTime;

  void change(Slot slot, std::optional<Row> row) {
    Entry& entry = entries[slot];
    entry.pending = std::move(row);
    if (!std::exchange(entry.touched, true)) touched.push_back(slot);
  }

  void write(Slot slot) {
    Entry& entry = entries[slot];
    entry.touched = false;
    if (entry.pending) {
      if (entry.pending != entry.written) batch.changes.push_back({*entry.pending, slot, false});
      entry.written = std::exchange(entry.pending, std::nullopt);
      return;
    }
    if (entry.written) batch.changes.push_back({*entry.written, slot, true});
    slots.erase(entry.source.view());
    entry = {};
    pool.give_back(slot);
  }
};

ViewWriter::ViewWriter() : state_(std::make_unique<State>()) {}
ViewWriter::ViewWriter(ViewWriter&&) noexcept = default;
ViewWriter& ViewWriter::operator=(ViewWriter&&) noexcept = default;
ViewWriter::~ViewWriter() = default;

void ViewWriter::set(Row row) {
  const auto [entry, is_new] = state_->slots.try_emplace(row.source.view());
  if (is_new) {
    entry->second = state_->pool.take();
    at_slot(state_->entries, entry->second).source = row.source;
  }
  state_->change(entry->second, std::move(row));
}

void ViewWriter::remove(std::string_view source) {
  const auto entry = state_->slots.find(source);
  if (entry != state_->slots.end()) state_->change(entry->second, std::nullopt);
}

void ViewWriter::remove_all() {
  for (Slot slot = 0; slot < state_->entries.size(); ++slot) {
    const State::Entry& entry = state_->entries[slot];
    if (entry.written || entry.pending) state_->change(slot, std::nullopt);
  }
}

void ViewWriter::close_instant(Time time) {
  for (const Slot slot : state_->touched) state_->write(slot);
  state_->touched.clear();
  state_->now = std::max(state_->now, time);
  state_->batch.close_instant(state_->now);
}

ViewBatch ViewWriter::take() {
  state_->batch.mark = state_->sequencer.delta();
  state_->batch.until = state_->now;
  return std::exchange(state_->batch, {});
}

ViewBatch ViewWriter::key() const {
  ViewBatch key;
  key.mark = state_->sequencer.key();
  key.until = state_->now;
  for (Slot slot = 0; slot < state_->entries.size(); ++slot) {
    if (const auto& row = state_->entries[slot].written) key.changes.push_back({*row, slot, false});
  }
  key.close_instant(state_->now);
  return key;
}

}  // namespace ldv
