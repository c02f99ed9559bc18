// One change of a source's state, and that as a reading.
#pragma once

#include <optional>
#include <string>

#include "view/readings.h"

namespace ldv::alert {

enum class State { kCleared, kRaised, kNoData };

// The topics of alerts. What is told of the one is a jam, and of the other a stopped vehicle.
inline constexpr const char* kJamTopic = "alert";
inline constexpr const char* kStopTopic = "stopped";

// Its times are Unix time when live. The last alert of a source stands for an open one.
struct Alert {
  std::string source;
  State state = State::kRaised;
  Attributes attributes;  // The row's.
  std::string id;
  Time time = kNoTime;
  Time since = kNoTime;
  double value = kNullValue;
  // Of the jam. They are unknown for one that was saved in version 1.
  Time began = kNoTime;
  Time duration = kNoTime;
  double peak = kNullValue;
  std::string topic = kJamTopic;  // Of its ldvalert. It is not saved.
};

void add_reading(const Alert& alert, ReadingsBuilder& readings);

std::string_view name_of(State state);
std::optional<State> state_named(std::string_view name);
// Nothing, and an empty id, if the reading is no alert.
std::optional<State> state_of(const Reading& reading);
std::string id_of(const Reading& reading);
// A field of ours, which is ldv.NAME if the camera has an attribute of that name.
Value own_field(const Reading& reading, const std::string& name);

}  // namespace ldv::alert
