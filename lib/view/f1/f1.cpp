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

void F1::write_changes(std::vector<RowChange>& out) {
  window_.settle([&](Slot slot) { write(slot, out); });
}

void F1::write_all(std::vector<RowChange>& out) {
  for (Slot slot = 0; slot < window_.slot_limit(); ++slot) {
    if (window_[slot].reported) write(slot, out);
  }
}

void F1::follow(const WindowBatch& in, std::size_t first, ViewBatch& out) {
  if (!found_field_) return ViewStage::follow(in, first, out);
  spec_.summary->follow(window_, in, first, out);
}

void F1::write(Slot slot, std::vector<RowChange>& out) {
  found_field_ = write_row(*spec_.summary, window_, slot, out) || found_field_;
  if (!found_field_ && window_.is_present(slot)) look_for_field(slot);
}

void F1::look_for_field(Slot slot) {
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
