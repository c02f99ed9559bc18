// Makes a Summary out of an operator that knows one source.
//
// Such an operator has a default-constructible `State`, and
//   void add(State&, Sample, size_t count) const;     // Of a new newest sample.
//   void remove(State&, Sample, size_t count) const;  // Of the oldest.
//   double value(State&, const Drift&) const;
// where `count` includes that sample. None of them takes more than logarithmic time, amortised.
//
// With `kSums` it keeps running sums, and its value scales with the samples. Its state is then made
// afresh when they have drifted or would overflow, and when value() returns kStale.
#pragma once

#include <limits>
#include <vector>

#include "view/f1/summary.h"
#include "view/running_sum.h"

namespace ldv {

inline constexpr double kStale = std::numeric_limits<double>::infinity();

template <typename Operator>
class PerSource final : public SummaryOf<PerSource<Operator>> {
 public:
  PerSource(Field field, Operator op) : field_(std::move(field)), op_(op) {}

  void reserve(Slot limit) override { cells_.resize(std::max<std::size_t>(cells_.size(), limit)); }

  void arrive(const Entry& entry) override {
    if (const double value = field_(entry); std::isfinite(value)) {
      add(cells_[entry.slot], {entry.stamp, value});
    }
  }

  void expire(const Entry& entry) override {
    if (const double value = field_(entry); std::isfinite(value)) {
      remove(cells_[entry.slot], {entry.stamp, value});
    }
  }

  double value(const WindowReplica& window, Slot slot) override {
    Cell& cell = cells_[slot];
    if (cell.drift.count() == 0) return kNoValue;
    if constexpr (Operator::kSums) {
      if (!cell.drift.is_stale() && !needs_other_scale(cell.drift.peak())) {
        if (const double scaled = op_.value(cell.state, cell.drift); scaled != kStale) {
          return cell.scale == 1 ? scaled : scaled / cell.scale;
        }
      }
      rebuild(cell, window, slot);
    }
    return op_.value(cell.state, cell.drift) / cell.scale;
  }

 private:
  struct Cell {
    typename Operator::State state{};
    Drift drift;
    double scale = 1;
  };

  void add(Cell& cell, Sample sample) const {
    sample.value *= cell.scale;
    cell.drift.add(sample.value);
    op_.add(cell.state, sample, cell.drift.count());
  }

  void remove(Cell& cell, Sample sample) const {
    if (cell.drift.count() == 1) {
      cell = {};
      return;
    }
    sample.value *= cell.scale;
    op_.remove(cell.state, sample, cell.drift.count());
    cell.drift.remove(sample.value);
  }

  [[gnu::noinline]] void rebuild(Cell& cell, const WindowReplica& window, Slot slot) const {
    const std::vector<Sample> samples = samples_of(window, slot, field_);
    double largest = 0;
    for (const Sample& sample : samples) largest = std::max(largest, std::abs(sample.value));
    cell = {.scale = scale_for(largest)};
    for (const Sample& sample : samples) add(cell, sample);
  }

  Field field_;
  Operator op_;
  std::vector<Cell> cells_;
};

}  // namespace ldv
