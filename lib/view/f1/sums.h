// The operators that are running sums. See per_source.h for their shape.
#pragma once

#include <cmath>
#include <utility>

#include "view/f1/per_source.h"
#include "view/f1/ring.h"

namespace ldv::f1 {

// A change this small beside the values is rounding, and must not look like a rise.
inline double flatten(double change, double magnitude) {
  return std::abs(change) <= 1e-9 * magnitude ? 0 : change;
}

struct Sum {
  static constexpr bool kSums = true;
  using State = Wide;

  bool averaged = false;

  static void add(Wide& sum, Sample sample, std::size_t /*count*/) { sum += sample.value; }
  static void remove(Wide& sum, Sample sample, std::size_t /*count*/) { sum += -sample.value; }
  double value(const Wide& sum, const Drift& drift) const {
    return averaged ? sum.divided_by(drift.count()) : sum.rounded();
  }
};

struct StandardDeviation {
  static constexpr bool kSums = true;
  struct State {
    Wide sum;
    Wide squares;
  };

  static void add(State& state, Sample sample, std::size_t /*count*/) {
    state.sum += sample.value;
    state.squares += Wide::product(sample.value, sample.value);
  }
  static void remove(State& state, Sample sample, std::size_t /*count*/) {
    state.sum += -sample.value;
    state.squares += Wide::product(-sample.value, sample.value);
  }
  static double value(const State& state, const Drift& drift) {
    const double count = drift.count();
    const double spread = (state.squares * count - state.sum * state.sum).rounded();
    const double deviation = std::sqrt(std::max(spread, 0.0)) / count;
    return deviation <= 1e-11 * drift.mean_magnitude() ? 0 : deviation;
  }
};

struct Slope {
  static constexpr bool kSums = true;
  struct State {
    Time origin = kNoTime;
    Time newest = kNoTime;
    std::size_t at_newest = 0;  // How many samples have had that stamp.
    Wide t, tt, x, tx;
  };

  static void add(State& state, Sample sample, std::size_t count) {
    if (count == 1) state.origin = sample.stamp;
    state.at_newest = sample.stamp == state.newest ? state.at_newest + 1 : 1;
    state.newest = sample.stamp;
    accumulate(state, sample, 1);
  }
  static void remove(State& state, Sample sample, std::size_t /*count*/) {
    accumulate(state, sample, -1);
  }
  static double value(const State& state, const Drift& drift) {
    if (state.at_newest >= drift.count()) return kNoValue;
    const double count = drift.count();
    const double spread = (state.tt * count - state.t * state.t).rounded();
    // The origin has been left so far behind that the stamps' differences are lost.
    if (spread < 1e-14 * count * state.tt.rounded()) return kStale;
    const double per_microsecond = (state.tx * count - state.t * state.x).rounded() / spread;
    return flatten(per_microsecond * 60 * kSecond, drift.mean_magnitude());
  }

 private:
  static void accumulate(State& state, Sample sample, double sign) {
    const auto t = static_cast<double>(sample.stamp - state.origin);
    state.t += sign * t;
    state.tt += Wide::product(sign * t, t);
    state.x += sign * sample.value;
    state.tx += Wide::product(sign * t, sample.value);
  }
};

// It sums distances from the newest value, so that a steady source gives exactly that value.
struct Ewma {
  static constexpr bool kSums = true;
  struct State {
    double newest = 0;
    double distances = 0;
    double weights = 0;
  };

  double decay = 0;

  void add(State& state, Sample sample, std::size_t /*count*/) const {
    state.distances = decay * (state.distances + state.weights * (state.newest - sample.value));
    state.weights = decay * state.weights + 1;
    state.newest = sample.value;
  }
  void remove(State& state, Sample sample, std::size_t count) const {
    const double weight = std::pow(decay, static_cast<double>(count - 1));
    state.distances -= weight * (sample.value - state.newest);
    state.weights -= weight;
  }
  static double value(const State& state, const Drift& drift) {
    return state.newest + (drift.count() == 1 ? 0 : state.distances / state.weights);
  }
};

// The mean of the newest `size`; with `is_trend`, less the mean of the `size` before them.
struct Newest {
  static constexpr bool kSums = true;
  struct State {
    Ring values;
    Wide newer;
    Wide older;
    Drift drift;  // Of `values` alone: an outlier leaves them long before it leaves the window.
  };

  std::size_t size = 1;
  bool is_trend = false;

  void add(State& state, Sample sample, std::size_t /*count*/) const {
    if (state.values.size() == (is_trend ? 2 : 1) * size) drop_oldest(state);
    push(state, sample.value);
  }
  void remove(State& state, Sample /*sample*/, std::size_t count) const {
    if (state.values.size() == count) drop_oldest(state);
  }
  double value(State& state, const Drift& /*drift*/) const {
    if (state.drift.is_stale()) {
      const Ring values = std::exchange(state, {}).values;
      for (std::size_t i = 0; i < values.size(); ++i) push(state, values[i]);
    }
    const std::size_t held = state.values.size();
    const double newer = state.newer.divided_by(static_cast<double>(std::min(held, size)));
    if (!is_trend) return newer;
    if (held <= size) return kNoValue;
    return flatten(newer - state.older.divided_by(static_cast<double>(held - size)),
                   state.drift.mean_magnitude());
  }

 private:
  void push(State& state, double value) const {
    if (state.values.size() >= size) {
      const double ageing = state.values[state.values.size() - size];
      state.newer += -ageing;
      state.older += ageing;
    }
    state.values.push_back(value);
    state.newer += value;
    state.drift.add(value);
  }
  void drop_oldest(State& state) const {
    (state.values.size() > size ? state.older : state.newer) += -state.values.front();
    state.drift.remove(state.values.front());
    state.values.pop_front();
  }
};

}  // namespace ldv::f1
