#include "view/tolerance.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace ldv {

AttributeChoice::AttributeChoice(std::string_view list) {
  for (const std::string& name : list_items(list)) {
    all_ = all_ || name == "*";
    const bool repeated = std::ranges::find(names_, name) != names_.end();
    if (name != "source" && name != "value" && !repeated) names_.push_back(name);
  }
  if (all_) names_.clear();
}

bool AttributeChoice::differs(const Attributes& a, const Attributes& b) const {
  if ((!all_ && names_.empty()) || a == b) return false;
  // Both ways round, and whatever their order.
  bool differs = false;
  const auto compare_with = [&](const Attributes& other) {
    return [&](std::string_view name, const Value& value) {
      differs = differs || other.view().find(name) != value;
    };
  };
  for_each(a.view(), compare_with(b));
  for_each(b.view(), compare_with(a));
  return differs;
}

bool Tolerance::is_exceeded(const Row& sent, const Row& latest) const {
  const double allowed =
      percent == 0 ? delta : std::max(delta, std::abs(sent.value) * percent / 100);
  return std::abs(latest.value - sent.value) > allowed ||
         attributes.differs(sent.attributes, latest.attributes);
}

}  // namespace ldv
