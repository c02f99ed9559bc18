#include "view/f2/f2.h"

#include <iterator>
#include "view/flatten.h"

namespace ldv {

void F2::change(Spec spec) {
  const std::vector<F2Table::Member> members = std::move(table_.members);
  forget();
  spec_ = std::move(spec);
  found_group_ = false;
  looked_at_ = 0;
  for (Slot slot = 0; slot < members.size(); ++slot) {
    if (members[slot].present) set(slot, members[slot].row);
  }
  restart();
}

void F2::forget() {
  groups_.clear();
  group_pool_ = {};
  group_index_.clear();
  touched_groups_.clear();
  table_ = {};
}

// The same loop as the base's, compiled as one.
LDV_FLATTEN void F2::follow(const ViewBatch& in, std::size_t first, ViewBatch& out) {
  for (std::size_t i = first, end = in.instants.size(); i < end; ++i) {
    apply(in, i);
    write_changes(out.changes);
    out.close_instant(in.instants[i].time);
  }
}

void F2::apply(const ViewBatch& in, std::size_t instant) {
  for (const RowChange& change : in.changes_at(instant)) {
    change.removed ? erase(change.slot) : set(change.slot, change.row);
  }
}

void F2::set(Slot slot, const Row& row) {
  if (!found_group_) look_for_group(row);
  F2Table::Member& member = at_slot(table_.members, slot);
  if (member.present && member.row.attributes != row.attributes) set_attributes(slot, row);
  if (!member.present) {
    member.row = row;
    insert(slot);
    return;
  }
  member.row.stamp = row.stamp;
  if (member.selected) table_.touch(slot);
  const double old_value = std::exchange(member.row.value, row.value);
  if (row.value < member.quiet.low || row.value > member.quiet.high) {
    touch_group(member.group).op->update(slot, old_value);
  }
}

[[gnu::noinline]] void F2::set_attributes(Slot slot, const Row& row) {
  Row& held = table_.members[slot].row;
  if (!spec_.group_by.empty() && group_value(held) != group_value(row)) erase(slot);
  held.attributes = row.attributes;
}

[[gnu::noinline]] void F2::look_for_group(const Row& row) {
  found_group_ = spec_.group_by.empty() || spec_.group_by == "source" ||
                 row.attributes.view().find(spec_.group_by);
  last_looked_at_ = row.attributes;
  ++looked_at_;
}

std::optional<std::string> F2::missing_group(std::size_t enough) const {
  constexpr std::size_t kLongestList = 300;
  if (found_group_ || looked_at_ < enough) return std::nullopt;
  std::string names = "source";
  for (const auto& attribute : last_looked_at_.view()) {
    if (names.size() < kLongestList) names.append(", ").append(attribute.name);
  }
  return "no row has had the attribute \"" + spec_.group_by +
         "\", so all are in the group (none); they have " + names +
         ". Set group-by to one of them.";
}

[[gnu::noinline]] void F2::insert(Slot slot) {
  F2Table::Member& member = table_.members[slot];
  member.present = true;
  member.group = group_for(member.row);
  Group& group = touch_group(member.group);
  ++group.size;
  group.op->insert(slot);
}

[[gnu::noinline]] void F2::erase(Slot slot) {
  F2Table::Member& member = table_.members[slot];
  Group& group = touch_group(member.group);
  --group.size;
  group.op->erase(slot);
  member.present = member.selected = false;
  table_.touch(slot);
}

Value F2::group_value(const Row& row) const {
  if (spec_.group_by == "source") return row.source.view();
  return row.attributes.view().find(spec_.group_by).value_or(Null());
}

Slot F2::group_for(const Row& row) {
  const Value value = spec_.group_by.empty() ? Value() : group_value(row);
  const bool has_value = !std::holds_alternative<Null>(value) && value != Value("");
  const std::string name = has_value ? to_text(value) : spec_.group_by.empty() ? "*" : "(none)";
  const auto [entry, is_new] = group_index_.try_emplace(name);
  if (is_new) {
    AttributesBuilder attributes;
    if (has_value && spec_.group_by != "source") attributes.add(spec_.group_by, value);
    entry->second = group_pool_.take();
    at_slot(groups_, entry->second) = {
        name, spec_.op.for_group(table_, {SharedText(name), attributes.build()})};
  }
  return entry->second;
}

F2::Group& F2::touch_group(Slot index) {
  if (!std::exchange(groups_[index].touched, true)) touched_groups_.push_back(index);
  return groups_[index];
}

[[gnu::noinline]] void F2::settle_groups() {
  for (const Slot index : touched_groups_) {
    Group& group = groups_[index];
    group.op->settle();
    group.touched = false;
    if (group.size > 0) continue;
    group_index_.erase(group.name);
    group = {};
    group_pool_.give_back(index);
  }
  touched_groups_.clear();
}

void F2::write_changes(std::vector<RowChange>& out) {
  if (!touched_groups_.empty()) settle_groups();
  for (const Slot slot : table_.touched) {
    F2Table::Member& member = table_.members[slot];
    if (member.selected || member.shown) out.push_back({member.row, slot, !member.selected});
    member.shown = member.selected;
    member.touched = false;
    if (!member.present) member.row = {};
  }
  table_.touched.clear();
  if (spec_.op.makes_rows) write_made_rows(out);
}

[[gnu::noinline]] void F2::write_made_rows(std::vector<RowChange>& out) {
  table_.made.close_instant(0);
  std::ranges::move(table_.made.take().changes, std::back_inserter(out));
}

void F2::write_all(std::vector<RowChange>& out) {
  out = table_.made.key().changes;
  for (Slot slot = 0; slot < table_.members.size(); ++slot) {
    if (table_.members[slot].shown) out.push_back({table_.members[slot].row, slot, false});
  }
}

}  // namespace ldv
