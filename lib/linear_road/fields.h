// The fields that Linear Road's readings have, and the writing of its answers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "view/readings.h"

namespace ldv::linear_road {

inline constexpr int kSegments = 100;
inline constexpr int kExitLane = 4;
inline constexpr int kFeetPerSegment = 5280;
inline constexpr int kReportEvery = 30;  // Seconds.
inline constexpr int kHistoryDays = 69;

// What the first stage tells the second, when a quote falls due.
inline constexpr std::string_view kChargeTopic = "charge";

// A number that is missing, or no whole number of 31 bits, is -1.
struct Fields {
  explicit Fields(AttributesView attributes);

  std::string_view topic;
  std::int32_t vid = -1;
  std::int32_t lane = -1;
  std::int32_t dir = -1;
  std::int32_t seg = -1;
  std::int32_t pos = -1;
  std::int32_t qid = -1;
  std::int32_t day = -1;
};

std::int32_t whole_number(double number);

class Answers {
 public:
  using Details = std::initializer_list<std::pair<std::string_view, int>>;

  // With the source and time of what it answers.
  void add(const Reading& cause, std::string_view topic, double value, Details details);
  void pass_on(const Reading& reading) { builder_.add(reading); }
  ReadingBatch take() { return builder_.take(); }

 private:
  ReadingsBuilder builder_;
  AttributesBuilder attributes_;
};

}  // namespace ldv::linear_road
