// An f1 operator: one value per source, kept up to date as readings arrive and expire.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "view/custom_operators.h"
#include "view/flatten.h"
#include "view/readings.h"
#include "view/window/window_replica.h"

namespace ldv {

// The field that is summarised.
class Field {
 public:
  explicit Field(std::string name) : name_(std::move(name)), is_value_(name_ == "value") {}

  const std::string& name() const { return name_; }
  bool is_value() const { return is_value_; }
  // Not finite if the reading has no number there.
  double operator()(const Entry& entry) const { return is_value_ ? entry.value : attribute(entry); }

 private:
  [[gnu::noinline]] double attribute(const Entry& entry) const;

  std::string name_;
  bool is_value_;
};

struct Sample {
  Time stamp;
  double value;
};

// A source's readings that have a number in `field`, oldest first. This takes linear time.
[[gnu::noinline]] std::vector<Sample> samples_of(const WindowReplica& window, Slot slot,
                                                 const Field& field);

class Summary : public WindowReplica::Observer {
 public:
  // For a source that is present. Not finite if it has no row.
  virtual double value(const WindowReplica& window, Slot slot) = 0;
  // Whether the value changes when a reading lapses.
  virtual bool watches_current() const { return false; }
  // Takes the window through the instants from `first` on, and adds those at which rows change.
  virtual void follow(WindowReplica& window, const WindowBatch& in, std::size_t first,
                      ViewBatch& out) = 0;
};

// Adds a source's row, or its removal if it had one. Returns whether it has a row.
bool write_row(auto& summary, WindowReplica& window, Slot slot, std::vector<RowChange>& out) {
  WindowReplica::Source& source = window[slot];
  const double value = window.is_present(slot) ? summary.value(window, slot) : kNoValue;
  if (std::isfinite(value)) {
    const Entry& newest = window.newest(slot);
    RowChange& change = out.emplace_back();  // Filled in place, which is quicker than a copy.
    change.slot = slot;
    change.row.stamp = newest.stamp;
    change.row.value = value;
    change.row.source = source.name;
    if (!newest.attributes.view().empty()) change.row.attributes = newest.attributes;
    return source.reported = true;
  }
  if (std::exchange(source.reported, false)) out.push_back({{source.name}, slot, true});
  return false;
}

// The base of each Summary, which is `Self` and final. It is compiled into one loop with the
// window.
template <typename Self>
class SummaryOf : public Summary {
 public:
  LDV_FLATTEN void follow(WindowReplica& window, const WindowBatch& in, std::size_t first,
                          ViewBatch& out) final {
    auto& self = static_cast<Self&>(*this);
    for (std::size_t i = first, end = in.instants.size(); i < end; ++i) {
      window.apply(in, i, self, self.watches_current());
      if (window.touched_count() > out.changes.capacity()) {
        out.changes.reserve(window.touched_count());
      }
      window.settle([&](Slot slot) { write_row(self, window, slot, out.changes); });
      out.close_instant(in.instants[i].time);
    }
  }

 private:
  friend Self;
  SummaryOf() = default;
};

// Throws if `op` is unknown or its argument is bad.
std::unique_ptr<Summary> make_summary(std::string_view op, const Field& field,
                                      const CustomOperators& custom = {});

}  // namespace ldv
