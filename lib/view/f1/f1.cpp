#include "view/f1/f1.h"

#include <absl/strings/str_join.h>

namespace ldv {
namespace {

constexpr std::size_t kMaxFieldsNamed = 20;
// After this many looks for a field that is not there, older readings are no longer searched.
constexpr std::size_t kThoroughLooks = 1000;

}  // namespace

void F1::change(Spec spec) {
  spec_ = std::move(spec);
  found_field_ = found_null_ = false;
  looked_at_ = 0;
  other_fields_.clear();
  for (Slot slot = 0; slot < window_.slot_limit(); ++slot) window_[slot].reported = false;
  window_.replay(*spec_.summary);
  restart();
}

void F1::forget() { window_.clear(*spec_.summary); }

void F1::apply(const WindowBatch& in, std::size_t instant) {
  window_.apply(in, instant, *spec_.summary, spec_.summary->watches_current());
}

[[gnu::flatten]] void F1::write_changes(std::vector<RowChange>& out) {
  if (out.capacity() < window_.touched_count()) out.reserve(window_.touched_count());
  window_.settle([&](Slot slot) { write(slot, out); });
}

void F1::write_all(std::vector<RowChange>& out) {
  for (Slot slot = 0; slot < window_.slot_limit(); ++slot) {
    if (window_[slot].reported) write(slot, out);
  }
}

void F1::write(Slot slot, std::vector<RowChange>& out) {
  WindowReplica::Source& source = window_[slot];
  const bool present = window_.is_present(slot);
  const double value = present ? spec_.summary->value(window_, slot) : kNoValue;
  if (std::isfinite(value)) {
    const Entry& newest = window_.newest(slot);
    out.push_back({{source.name, value, newest.stamp, newest.attributes}, slot, false});
    source.reported = found_field_ = true;
    return;
  }
  if (std::exchange(source.reported, false)) out.push_back({{source.name}, slot, true});
  if (present && !found_field_) look_for_field(slot);
}

[[gnu::noinline]] void F1::look_for_field(Slot slot) {
  const Entry& entry = window_.newest(slot);
  found_field_ = std::isfinite(spec_.field(entry)) ||
                 (++looked_at_ < kThoroughLooks && !samples_of(window_, slot, spec_.field).empty());
  if (std::isfinite(entry.value)) other_fields_.emplace("value");
  for (const auto& [name, value] : entry.attributes.view()) {
    found_null_ |= name == spec_.field.name() && std::holds_alternative<Null>(value);
    if (std::holds_alternative<double>(value) && other_fields_.size() < kMaxFieldsNamed) {
      other_fields_.emplace(name);
    }
  }
}

std::optional<std::string> F1::missing_field(std::size_t enough) const {
  if (found_field_ || looked_at_ < enough) return std::nullopt;
  if (found_null_) return "the field \"" + spec_.field.name() + "\" has only been null so far.";
  const std::string message = "no reading has a numeric field \"" + spec_.field.name() + "\"";
  if (other_fields_.empty()) return message + ", nor any other. Only op=count needs none.";
  return message + "; they have " + absl::StrJoin(other_fields_, ", ") +
         ". Set field to one of them.";
}

}  // namespace ldv
