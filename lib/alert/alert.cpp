#include "alert/alert.h"

namespace ldv::alert {
namespace {

Value seconds_or_null(Time time) { return time == kNoTime ? Value() : Value(to_seconds(time)); }

}  // namespace

void add_reading(const Alert& alert, ReadingsBuilder& readings) {
  AttributesBuilder attributes;
  attributes.add("topic", std::string_view(alert.topic))
      .add("state", name_of(alert.state))
      .add("since", seconds_or_null(alert.since));
  // These came after the first release, so the row keeps an attribute of the same name.
  const auto add = [&](const std::string& name, const Value& value) {
    attributes.add(alert.attributes.view().find(name) ? "ldv." + name : name, value);
  };
  add("id", std::string_view(alert.id));
  if (alert.state != State::kRaised) {
    add("began", seconds_or_null(alert.began));
    add("duration", seconds_or_null(alert.duration));
    add("peak", is_null(alert.peak) ? Value() : Value(alert.peak));
  }
  attributes.add_missing(alert.attributes.view());
  readings.add({alert.source, kNoSeq, alert.time, alert.value, attributes.view()});
}

std::string_view name_of(State state) {
  if (state == State::kNoData) return "no-data";
  return state == State::kRaised ? "raised" : "cleared";
}

std::optional<State> state_named(std::string_view name) {
  for (const State state : {State::kCleared, State::kRaised, State::kNoData}) {
    if (name == name_of(state)) return state;
  }
  return std::nullopt;
}

std::optional<State> state_of(const Reading& reading) {
  return state_named(to_text(reading.field("state")));
}

std::string id_of(const Reading& reading) {
  if (!state_of(reading)) return {};
  return to_text(own_field(reading, "id"));
}

Value own_field(const Reading& reading, const std::string& name) {
  return reading.attributes.find("ldv." + name).value_or(reading.field(name));
}

}  // namespace ldv::alert
