// The `where` language: a JMS-style condition on a reading's fields, with SQL's three-valued logic.
#pragma once

#include <memory>
#include <string_view>

#include "view/readings.h"

namespace ldv {

struct SelectorProgram;

// Compiled once; cheap to copy, and safe to share between threads.
class Selector {
 public:
  // Matches everything, as does blank text.
  Selector() = default;
  // Throws an error that points at the column.
  explicit Selector(std::string_view text);

  bool matches_everything() const { return program_ == nullptr; }
  // True only if the condition is true: not if it is false, and not if it is unknown.
  bool matches(const Reading& reading) const;

 private:
  std::shared_ptr<const SelectorProgram> program_;
};

}  // namespace ldv
