#include "alert/saved_alerts.h"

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

}  // namespace

std::string save_alerts(const std::vector<OpenAlert>& alerts) {
  std::string list;
  for (const OpenAlert& alert : alerts) {
    format::Json attributes = format::Json::object();
    for (const auto& [name, value] : alert.attributes.view()) attributes.add(name, value);
    format::Json json = format::Json::object().add("source", alert.source);
    list += ",\n" + json.add("state", name_of(alert.state)).add("attributes", attributes).text();
  }
  return R"({"version":1,"alerts":[)" + list.erase(0, 1) + "]}\n";
}

std::vector<OpenAlert> load_alerts(std::string_view text) {
  const Node root = format::read_json(text);
  if (member(root, "version").text != "1") {
    throw Error(Error::Kind::kInput, "it is not of version 1");
  }
  std::vector<OpenAlert> alerts;
  for (const Node& alert : member(root, "alerts").children) {
    const bool raised = member(alert, "state").text == name_of(State::kRaised);
    alerts.push_back({member(alert, "source").text, raised ? State::kRaised : State::kNoData,
                      attributes_of(member(alert, "attributes"))});
  }
  return alerts;
}

}  // namespace ldv::alert
