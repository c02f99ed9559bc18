// The operators that pick values by their rank. See per_source.h for their shape.
#pragma once

#include <absl/container/btree_set.h>

#include <cmath>

#include "view/f1/per_source.h"
#include "view/f1/ring.h"

namespace ldv::f1 {

// Keeps only the values that no later one beats: the best of all is at the front.
template <typename Beats>
struct Extreme {
  static constexpr bool kSums = false;
  using State = Ring;

  static void add(Ring& candidates, Sample sample, std::size_t /*count*/) {
    while (!candidates.empty() && Beats()(sample.value, candidates.back())) candidates.pop_back();
    candidates.push_back(sample.value);
  }
  static void remove(Ring& candidates, Sample sample, std::size_t /*count*/) {
    if (candidates.front() == sample.value) candidates.pop_front();
  }
  static double value(const Ring& candidates, const Drift& /*drift*/) { return candidates.front(); }
};

// Keeps the values in two sorted sets that meet at the rank that is wanted.
struct Percentile {
  static constexpr bool kSums = false;
  struct State {
    absl::btree_multiset<double> low;
    absl::btree_multiset<double> high;
  };

  double percent = 50;

  [[gnu::noinline]] static void add(State& state, Sample sample, std::size_t /*count*/) {
    side_of(state, sample.value).insert(sample.value);
  }
  [[gnu::noinline]] static void remove(State& state, Sample sample, std::size_t /*count*/) {
    auto& side = side_of(state, sample.value);
    side.erase(side.find(sample.value));
  }
  [[gnu::noinline]] double value(State& state, const Drift& drift) const {
    const double rank = percent * (drift.count() - 1) / 100;
    const auto low_size = static_cast<std::size_t>(rank) + 1;
    while (state.low.size() > low_size) {
      state.high.insert(state.high.begin(), *state.low.rbegin());
      state.low.erase(std::prev(state.low.end()));
    }
    while (state.low.size() < low_size) {
      state.low.insert(state.low.end(), *state.high.begin());
      state.high.erase(state.high.begin());
    }
    const double below = *state.low.rbegin();
    return state.high.empty() ? below
                              : std::lerp(below, *state.high.begin(), rank - std::floor(rank));
  }

 private:
  static absl::btree_multiset<double>& side_of(State& state, double value) {
    return !state.low.empty() && value <= *state.low.rbegin() ? state.low : state.high;
  }
};

}  // namespace ldv::f1
