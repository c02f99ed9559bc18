// When a row has changed enough for the client to be told.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "view/view_batch.h"

namespace ldv {

// The attributes that a client has asked for.
class AttributeChoice {
 public:
  AttributeChoice() = default;
  // Names with commas between them, or "*" for all.
  explicit AttributeChoice(std::string_view list);

  // Calls `visit(name, value)` for each chosen attribute that there is.
  template <typename Visit>
  void for_each(AttributesView attributes, Visit&& visit) const {
    if (all_) {
      for (const auto& [name, value] : attributes) {
        // These two are the row's own.
        if (name != "source" && name != "value") visit(name, value);
      }
    }
    for (const std::string& name : names_) {
      if (const auto value = attributes.find(name)) visit(name, *value);
    }
  }
  bool differs(const Attributes& a, const Attributes& b) const;
  bool operator==(const AttributeChoice&) const = default;

 private:
  bool all_ = false;
  std::vector<std::string> names_;
};

struct Tolerance {
  double delta = 0;
  double percent = 0;  // Of the value last sent. The larger of the two counts.
  AttributeChoice attributes;

  bool is_exceeded(const Row& sent, const Row& latest) const;
};

}  // namespace ldv
