#include "view/tolerance.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>

namespace ldv {

AttributeChoice::AttributeChoice(std::string_view list) {
  const std::vector<std::string> names = absl::StrSplit(std::string(list), ',');
  for (std::string name : names) {
    absl::StripAsciiWhitespace(&name);
    all_ = all_ || name == "*";
    const bool repeated = std::ranges::find(names_, name) != names_.end();
    if (!name.empty() && name != "source" && name != "value" && !repeated) names_.push_back(name);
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
