#include "vision/sensor/finding.h"

#include <algorithm>
#include <array>

namespace ldv::vision {
namespace {

// Fields of every reading that are not attributes, or not always there.
constexpr std::array<std::string_view, 5> kReserved = {"source", "seq", "time", "value", "detail"};

}  // namespace

void add_reading(const Finding& finding, ReadingsBuilder& readings) {
  thread_local AttributesBuilder attributes;
  const std::optional<Measure>& measure = finding.measure;
  attributes.clear();
  attributes.add("topic", kTopic)
      .add("level", measure ? Value(finding.level) : Value())
      .add("occupancy", measure ? Value(measure->occupancy) : Value())
      .add("motion", measure && measure->motion ? Value(*measure->motion) : Value())
      .add("status", status_name(finding.status));
  if (!measure) attributes.add("detail", std::string_view(finding.detail));
  if (!finding.zone.empty()) {
    attributes.add("camera", std::string_view(finding.camera->id))
        .add("zone", std::string_view(finding.zone));
  }
  const std::size_t own_size = attributes.view().packed().size();
  for (const Attribute& attribute : finding.camera->attributes.view()) {
    const AttributesView own(attributes.view().packed().substr(0, own_size));
    if (std::ranges::count(kReserved, attribute.name) == 0 && !own.find(attribute.name)) {
      attributes.add(attribute.name, attribute.value);
    }
  }
  measure.value_or(Measure()).for_each_count([&](const std::string& name, const Value& value) {
    const AttributesView theirs = finding.camera->attributes.view();
    const std::string free = theirs.find(name) ? "ldv." + name : name;
    if (!theirs.find(free)) attributes.add(free, value);
  });
  const std::string source = finding.source();
  readings.add({.source = source,
                .seq = finding.seq,
                .time = finding.time,
                .value = measure ? measure->value : kNullValue,
                .attributes = attributes.view()});
}

}  // namespace ldv::vision
