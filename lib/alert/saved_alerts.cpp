#include "alert/saved_alerts.h"

#include <algorithm>

#include "core/error.h"
#include "format/json/json_document.h"
#include "format/json/json_writer.h"

namespace ldv::alert {
namespace {

using format::Node;

const Node& member(const Node& node, std::string_view name) {
  if (const Node* child = node.child(name)) return *child;
  throw Error(Error::Kind::kInput, "it is damaged");
}

Attributes attributes_of(const Node& object) {
  AttributesBuilder attributes;
  for (const Node& node : object.children) {
    attributes.add(node.name, format::Record().value({node.name, node.text, node.kind}));
  }
  return attributes.build();
}

std::optional<double> number_in(const Node& node, std::string_view name) {
  const Node* child = node.child(name);
  return child != nullptr ? parse_number(child->text) : std::nullopt;
}

std::uint64_t count_in(const Node& node, std::string_view name) {
  return static_cast<std::uint64_t>(std::clamp(number_in(node, name).value_or(0), 0.0, 0x1p53));
}

Alert alert_in(const Node& node) {
  const auto time = [&](std::string_view name) {
    const auto seconds = number_in(node, name);
    return seconds ? from_seconds(*seconds) : kNoTime;
  };
  const Node* id = node.child("id");
  return {.source = member(node, "source").text,
          .state = state_named(member(node, "state").text).value_or(State::kNoData),
          .attributes = attributes_of(member(node, "attributes")),
          .id = id != nullptr ? id->text : "",
          .time = time("time"),
          .since = time("since"),
          .value = number_in(node, "value").value_or(kNullValue),
          .began = time("began"),
          .duration = time("duration"),
          .peak = number_in(node, "peak").value_or(kNullValue)};
}

SavedAlerts load_version_1(std::string_view text) {
  const Node root = format::read_json(text);
  if (member(root, "version").text != "1") {
    throw Error(Error::Kind::kInput, "it is not of version 1 or 2");
  }
  SavedAlerts saved;
  for (const Node& alert : member(root, "alerts").children) saved.open.push_back(alert_in(alert));
  return saved;
}

}  // namespace

std::string version_line() { return "{\"version\":2}\n"; }

std::string alert_line(const Alert& alert, std::uint64_t number) {
  format::Json json = format::Json::object().add("number", number).add("source", alert.source);
  json.add("state", name_of(alert.state)).add("id", alert.id);
  for (const auto& [name, time] : {std::pair{"time", alert.time},
                                   {"since", alert.since},
                                   {"began", alert.began},
                                   {"duration", alert.duration}}) {
    if (time != kNoTime) json.add(name, to_seconds(time));
  }
  format::Json attributes = format::Json::object();
  for (const auto& [name, value] : alert.attributes.view()) attributes.add(name, value);
  return json.add("value", alert.value)
      .add("peak", alert.peak)
      .add("attributes", attributes)
      .line();
}

std::string receiver_line(const std::string& receiver, std::uint64_t taken) {
  return format::Json::object().add("receiver", receiver).add("taken", taken).line();
}

SavedAlerts load_alerts(std::string_view text) {
  if (!text.starts_with(version_line())) return load_version_1(text);
  // A power cut may leave zeros in place of what was not yet synced.
  text = text.substr(0, text.find('\0')).substr(version_line().size());
  SavedAlerts saved;
  std::map<std::string, Alert> open;
  for (std::size_t end = 0; (end = text.find('\n')) != kNowhere; text.remove_prefix(end + 1)) {
    const Node line = format::read_json(text.substr(0, end));
    if (const Node* receiver = line.child("receiver")) {
      saved.taken[receiver->text] = count_in(line, "taken");
      continue;
    }
    const Alert alert = alert_in(line);
    if (const std::uint64_t number = count_in(line, "number")) saved.given[number] = alert;
    open[alert.source] = alert;
  }
  for (auto& [source, alert] : open) {
    if (alert.state != State::kCleared) saved.open.push_back(std::move(alert));
  }
  return saved;
}

}  // namespace ldv::alert
