// The properties that say when a row has changed enough, for every element that has them.
#pragma once

#include <string>

#include "elements/base/element_type.h"
#include "view/tolerance.h"

namespace ldv::gst {

struct ToleranceSettings {
  double delta = 0;
  double delta_percent = 0;
  std::string attributes;

  Tolerance tolerance() const { return {delta, delta_percent, AttributeChoice(attributes)}; }

  template <typename T>
  static void describe(ElementClass<T>& type, const char* attributes_blurb) {
    type.property("delta", &ToleranceSettings::delta, kNotNegative,
                  "Send a row when its value differs by more than this from the one last sent",
                  Change::kWhilePlaying);
    type.property("delta-percent", &ToleranceSettings::delta_percent, kNotNegative,
                  "As delta, in per cent of the value last sent. The larger of the two counts",
                  Change::kWhilePlaying);
    type.property("attributes", &ToleranceSettings::attributes, attributes_blurb,
                  Change::kWhilePlaying);
  }
};

}  // namespace ldv::gst
