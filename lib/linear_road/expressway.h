// One expressway of Linear Road: its vehicles, its statistics by segment, and its accidents.
#pragma once

#include <memory>
#include <optional>

#include "linear_road/fields.h"

namespace ldv::linear_road {

struct Report {
  std::int32_t time = 0;  // Seconds.
  std::int32_t vid = 0;
  std::int32_t speed = 0;
  std::int32_t lane = 0;
  std::int32_t dir = 0;
  std::int32_t seg = 0;
  std::int32_t pos = 0;
};

struct Outcome {
  struct Quote {
    int lav = -1;
    double toll = 0;
    std::optional<int> accident;  // The segment of the nearest that counts here.
  };

  double charge = 0;  // The quote for the segment that the vehicle has left.
  std::optional<Quote> quote;
};

// It remembers no more than the last seven minutes, so a replay of those gives the same state.
class Expressway {
 public:
  Expressway();
  Expressway(Expressway&&) noexcept;
  Expressway& operator=(Expressway&&) noexcept;
  ~Expressway();

  // Reports come in time order, with their lane, direction and segment in range.
  Outcome take(const Report& report);
  // A hint that this vehicle is about to report.
  void expect(std::int32_t vid) const;
  // Of the latest report.
  std::int32_t time() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ldv::linear_road
