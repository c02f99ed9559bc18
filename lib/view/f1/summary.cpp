#include "view/f1/summary.h"

#include <algorithm>
#include <functional>

#include "view/f1/ranks.h"
#include "view/f1/sums.h"
#include "view/operator_text.h"
#include "view/slots.h"

namespace ldv {
namespace {

class Count final : public SummaryOf<Count> {
 public:
  void arrive(const Entry& entry) override { ++at_slot(counts_, entry.slot); }
  void expire(const Entry& entry) override { --counts_[entry.slot]; }
  double value(const WindowReplica& /*window*/, Slot slot) override { return counts_[slot]; }

 private:
  std::vector<std::uint32_t> counts_;
};

// This and the next keep no state: they read the window itself.
class Current final : public SummaryOf<Current> {
 public:
  explicit Current(Field field) : field_(std::move(field)) {}
  void arrive(const Entry& /*entry*/) override {}
  void expire(const Entry& /*entry*/) override {}
  double value(const WindowReplica& window, Slot slot) override {
    return window.is_current(slot) ? field_(window.newest(slot)) : kNoValue;
  }
  bool watches_current() const override { return true; }

 private:
  Field field_;
};

class Custom final : public SummaryOf<Custom> {
 public:
  Custom(Field field, op::F1 function) : field_(std::move(field)), function_(std::move(function)) {}
  void arrive(const Entry& /*entry*/) override {}
  void expire(const Entry& /*entry*/) override {}
  double value(const WindowReplica& window, Slot slot) override {
    std::vector<op::Sample> samples;
    for (const Sample& sample : samples_of(window, slot, field_)) {
      samples.push_back({to_seconds(sample.stamp), sample.value});
    }
    if (samples.empty()) return kNoValue;
    return function_(window[slot].name.view(), samples).value_or(kNoValue);
  }

 private:
  Field field_;
  op::F1 function_;
};

double percent_of(const OperatorText& text) {
  constexpr const char* kWanted = "a number from 0 to 100";
  const double percent = text.number(kWanted);
  if (percent < 0 || percent > 100) text.refuse(kWanted);
  return percent;
}

double decay_of(const OperatorText& text) {
  constexpr const char* kWanted = "a number from 0 to 1";
  const double alpha = text.number(kWanted);
  if (alpha < 0 || alpha > 1) text.refuse(kWanted);
  return 1 - alpha;
}

}  // namespace

double Field::attribute(const Entry& entry) const {
  const Value found = entry.attributes.view().find(name_).value_or(Null());
  const auto* number = std::get_if<double>(&found);
  return number != nullptr ? *number : kNoValue;
}

std::vector<Sample> samples_of(const WindowReplica& window, Slot slot, const Field& field) {
  std::vector<Sample> samples;
  window.for_each_reading(slot, [&](const Entry& entry) {
    if (const double value = field(entry); std::isfinite(value)) {
      samples.push_back({entry.stamp, value});
    }
  });
  std::ranges::reverse(samples);
  return samples;
}

std::unique_ptr<Summary> make_summary(std::string_view op, const Field& field,
                                      const CustomOperators& custom) {
  using Made = std::unique_ptr<Summary>;
  using Text = const OperatorText&;
  const auto each = [&]<typename Operator>(Operator one) -> Made {
    return std::make_unique<PerSource<Operator>>(field, one);
  };
  std::vector<OperatorEntry<Made>> table = {
      {"average", "", [&](Text) { return each(f1::Sum{.averaged = true}); }},
      {"sum", "", [&](Text) { return each(f1::Sum()); }},
      {"min", "", [&](Text) { return each(f1::Extreme<std::less<>>()); }},
      {"max", "", [&](Text) { return each(f1::Extreme<std::greater<>>()); }},
      {"stddev", "", [&](Text) { return each(f1::StandardDeviation()); }},
      {"count", "", [&](Text) { return std::make_unique<Count>(); }},
      {"current", "", [&](Text) { return std::make_unique<Current>(field); }},
      {"median", "", [&](Text) { return each(f1::Percentile()); }},
      {"percentile", ":P", [&](Text text) { return each(f1::Percentile{percent_of(text)}); }},
      {"moving-average", ":N",
       [&](Text text) {
         return each(f1::Newest{text.count(), false});
       }},
      {"ewma", ":A", [&](Text text) { return each(f1::Ewma{decay_of(text)}); }},
      {"trend", ":N",
       [&](Text text) {
         return each(f1::Newest{text.count(), true});
       }},
      {"slope", "", [&](Text) { return each(f1::Slope()); }},
  };
  for (const auto& entry : custom.f1) {
    table.push_back({entry.first, kAnyArgument, [&](Text text) {
                       return std::make_unique<Custom>(field, entry.second(text.argument()));
                     }});
  }
  return make_operator(table, op);
}

}  // namespace ldv
