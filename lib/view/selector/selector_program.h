// A compiled selector: steps in postfix order, for a stack of values.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace ldv {

struct SelectorProgram {
  enum class Op {
    // Push a value.
    kField,
    kNumber,
    kText,
    kTrue,
    kFalse,
    kNull,
    // Replace the top value.
    kNegate,
    kNot,
    kIsNull,
    kIn,
    kLike,
    // Replace the top two.
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kAnd,
    kOr,
    // Replace the top three, and four.
    kBetween,
    kDistance,
  };

  struct Step {
    Op op;
    double number = 0;
    std::string text;    // A field's name, a literal, or a pattern.
    std::string escape;  // Of a pattern: one character, or none.
    // The list of an IN.
    std::set<double> numbers;
    std::set<std::string, std::less<>> texts;
    std::set<bool> flags;
    bool has_null = false;
  };

  std::vector<Step> steps;
};

// Throws an error that points at the column.
SelectorProgram compile_selector(std::string_view text);

}  // namespace ldv
