// The model computed from scratch at each instant, slowly and obviously: the twin of lib/view.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "view/readings.h"

namespace ldv::test {

struct PlainReading {
  std::string source;
  std::int64_t seq = kNoSeq;
  Time time = kNoTime;
  double value = kNoValue;
  std::string city;  // An attribute, unless it is empty.
  Time stamp = kNoTime;
};
using Recording = std::vector<PlainReading>;

struct PlainRow {
  double value = 0;
  std::string city;
  Time stamp = kNoTime;
  double magnitude = 0;  // The largest of the values that it was made from.
};
using PlainView = std::map<std::string, PlainRow>;

struct Rules {
  Time ttl = 0;
  Time tau = 0;
  Time step = 0;
  std::int64_t max_reorder = 3;
  std::string only_city;  // Stands for `where`.
};

class Dice {
 public:
  explicit Dice(unsigned seed);

  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  Rules rules();
  // With gaps, shared stamps, repeats, late readings, wrong clocks, restarts and nulls. Values are
  // eighths, so that sums are exact and ties are common.
  Recording recording(int size, int sources = 6);
  // Batches of random sizes, which now and then change to a new table of names.
  std::vector<ReadingBatch> cut(const Recording& recording);

 private:
  std::mt19937 random_;
};

class PlainWindow {
 public:
  PlainWindow(const Recording& recording, const Rules& rules);

  // Every instant at which the view may change, in order.
  std::set<Time> instants() const;
  PlainView f1(const std::string& op, Time now) const;

 private:
  bool admits(const PlainReading& reading) const;

  Rules rules_;
  Recording admitted_;
  Time last_stamp_ = kNoTime;
};

// Nothing if the source has no row. `readings` are oldest first.
std::optional<double> plain_f1(const std::string& op, const Recording& readings, bool is_current);

// `before` is the result at the last instant, which hysteresis depends on.
PlainView plain_f2(const std::string& op, const PlainView& rows, bool by_city = false,
                   double hysteresis = 0, const PlainView& before = {});

// Fails the test unless both have the same sources, with values that agree within `tolerance` plus
// 1e-9 of their magnitude.
void expect_same(const PlainView& actual, const PlainView& wanted, Time time, double tolerance = 0);

}  // namespace ldv::test
