#include "view/client_copy.h"

#include <utility>

#include "view/slots.h"

namespace ldv {

void ClientCopy::set_tolerance(Tolerance tolerance) {
  const bool other_attributes = tolerance.attributes != tolerance_.attributes;
  tolerance_ = std::move(tolerance);
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    if (!entries_[slot].present) continue;
    entries_[slot].resend = entries_[slot].resend || other_attributes;
    touch(slot);
  }
}

void ClientCopy::apply(std::span<const RowChange> changes) {
  for (const auto& [row, slot, removed] : changes) {
    Entry& entry = at_slot(entries_, slot);
    if (removed) {
      leave(slot);
    } else if (!entry.present) {
      enter(slot, row);
    } else {
      entry.latest.value = row.value;
      entry.latest.stamp = row.stamp;
      if (entry.latest.attributes != row.attributes) entry.latest.attributes = row.attributes;
      if (!entry.touched && tolerance_.is_exceeded(entry.sent, entry.latest)) touch(slot);
    }
  }
}

void ClientCopy::clear_view() {
  for (Slot slot = 0; slot < entries_.size(); ++slot) leave(slot);
}

void ClientCopy::touch(Slot slot) {
  if (!std::exchange(entries_[slot].touched, true)) touched_.push_back(slot);
}

void ClientCopy::enter(Slot slot, const Row& row) {
  Entry& entry = entries_[slot];
  entry.latest = row;
  entry.present = true;
  if (auto returning = departed_.extract(row.source.view())) {
    entry.sent = std::move(returning.mapped().row);
    entry.is_sent = true;
  }
  touch(slot);
}

void ClientCopy::leave(Slot slot) {
  Entry& entry = entries_[slot];
  if (entry.is_sent) {
    const std::string_view name = entry.sent.source.view();
    departed_.emplace(name, RowChange{std::move(entry.sent), slot, true});
  }
  entry = {.touched = entry.touched};
}

void ClientCopy::send(std::vector<RowChange>& out) {
  for (const Slot slot : touched_) {
    Entry& entry = entries_[slot];
    entry.touched = false;
    if (!entry.present) continue;
    if (std::exchange(entry.resend, false) || !entry.is_sent ||
        tolerance_.is_exceeded(entry.sent, entry.latest)) {
      entry.sent = entry.latest;
      entry.is_sent = true;
      out.push_back({entry.sent, slot, false});
    }
  }
  touched_.clear();
  if (departed_.empty()) return;
  for (auto& [name, change] : departed_) out.push_back(std::move(change));
  departed_.clear();
}

std::vector<Row> ClientCopy::view_rows() const {
  std::vector<Row> rows;
  for (const Entry& entry : entries_) {
    if (entry.present) rows.push_back(entry.latest);
  }
  return rows;
}

std::vector<RowChange> ClientCopy::client_rows() const {
  std::vector<RowChange> rows;
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    if (entries_[slot].is_sent) rows.push_back({entries_[slot].sent, slot, false});
  }
  for (const auto& [name, change] : departed_) rows.push_back({change.row, change.slot, false});
  return rows;
}

}  // namespace ldv
