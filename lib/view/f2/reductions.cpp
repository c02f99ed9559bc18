#include "view/f2/reductions.h"

#include <algorithm>
#include <cmath>

#include "view/running_sum.h"

namespace ldv::f2 {
namespace {

// Keeps the list of a group's rows, for operators that sometimes need them all.
class Reduction : public GroupOperator {
 public:
  Reduction(F2Table& table, GroupName group) : table_(table), group_(std::move(group)) {}

  void insert(Slot slot) override {
    table_.members[slot].place = slots_.size();
    slots_.push_back(slot);
    stamp_ = std::max(stamp_, row(slot).stamp);
  }
  void update(Slot slot, double /*old_value*/) override {
    stamp_ = std::max(stamp_, row(slot).stamp);
  }
  void erase(Slot slot) override {
    const std::uint32_t place = table_.members[slot].place;
    slots_[place] = slots_.back();
    table_.members[slots_[place]].place = place;
    slots_.pop_back();
  }

 protected:
  const Row& row(Slot slot) const { return table_.members[slot].row; }

  F2Table& table_;
  GroupName group_;
  std::vector<Slot> slots_;
  Time stamp_ = kNoTime;  // Of the newest reading that has had a part in the result.
};

class Totals final : public Reduction {
 public:
  Totals(F2Table& table, GroupName group, Total kind)
      : Reduction(table, std::move(group)), kind_(kind) {}

  void insert(Slot slot) override {
    Reduction::insert(slot);
    accumulate(row(slot).value, 1);
  }
  void update(Slot slot, double old_value) override {
    Reduction::update(slot, old_value);
    accumulate(row(slot).value, 1);
    accumulate(old_value, -1);
  }
  void erase(Slot slot) override {
    Reduction::erase(slot);
    accumulate(row(slot).value, -1);
  }

  void settle() override {
    if (sums_.drift.is_stale() || needs_other_scale(sums_.drift.peak())) rebuild();
    if (const double result = value(); !slots_.empty() && std::isfinite(result)) {
      table_.made.set({group_.name, result, stamp_, group_.attributes});
    } else {
      table_.made.remove(group_.name.view());
    }
  }

 private:
  struct Sums {
    Wide sum;
    Drift drift;
    double scale = 1;
    std::int64_t certain = 0;  // For fuse: values of 1, whose logarithm cannot be summed.
  };

  // What a value adds to the sum. fuse sums logarithms, since a product cannot be undone.
  double term(double value) const {
    if (kind_ == Total::kFuse) return value >= 0 && value < 1 ? std::log1p(-value) : 0;
    return kind_ == Total::kCount ? 1 : value;
  }

  void accumulate(double value, int sign) {
    const double scaled = term(value) * sums_.scale;
    sums_.sum += sign * scaled;
    sums_.certain += value == 1 ? sign : 0;
    sign > 0 ? sums_.drift.add(scaled) : sums_.drift.remove(scaled);
  }

  void rebuild() {
    double largest = 0;
    for (const Slot slot : slots_) largest = std::max(largest, std::abs(term(row(slot).value)));
    sums_ = {.scale = scale_for(largest)};
    for (const Slot slot : slots_) accumulate(row(slot).value, 1);
  }

  double value() const {
    const double divisor = kind_ == Total::kAverage ? sums_.drift.count() : 1;
    const double total = sums_.sum.divided_by(divisor) / sums_.scale;
    if (kind_ != Total::kFuse) return total;
    return sums_.certain > 0 ? 1 : -std::expm1(total);
  }

  Total kind_;
  Sums sums_;
};

class Custom final : public Reduction {
 public:
  Custom(F2Table& table, GroupName group, std::shared_ptr<const op::F2> function)
      : Reduction(table, std::move(group)), function_(std::move(function)) {}

  void settle() override {
    for (const std::string& name : made_) table_.made.remove(name);
    made_.clear();
    if (slots_.empty()) return;

    const auto source_of = [this](Slot slot) { return row(slot).source.view(); };
    std::vector<Slot> sorted = slots_;
    std::ranges::sort(sorted, {}, source_of);
    std::vector<op::Row> rows;
    rows.reserve(sorted.size());
    for (const Slot slot : sorted) rows.push_back({std::string(source_of(slot)), row(slot).value});

    for (op::Row& result : (*function_)(group_.name.view(), rows)) {
      if (!std::isfinite(result.value)) continue;
      const auto namesake = std::ranges::lower_bound(sorted, result.source, {}, source_of);
      Row made = namesake != sorted.end() && source_of(*namesake) == result.source
                     ? row(*namesake)
                     : Row{SharedText(result.source), 0, stamp_, group_.attributes};
      made.value = result.value;
      table_.made.set(std::move(made));
      made_.push_back(std::move(result.source));
    }
  }

 private:
  std::shared_ptr<const op::F2> function_;
  std::vector<std::string> made_;
};

}  // namespace

F2Operator total(Total kind) {
  return {[kind](F2Table& table, const GroupName& group) {
            return std::make_unique<Totals>(table, group, kind);
          },
          true};
}

F2Operator custom(op::F2 function) {
  return {[shared = std::make_shared<const op::F2>(std::move(function))](F2Table& table,
                                                                         const GroupName& group) {
            return std::make_unique<Custom>(table, group, shared);
          },
          true};
}

}  // namespace ldv::f2
