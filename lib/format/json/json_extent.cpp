#include "format/json/json_extent.h"

#include <utility>

#include "format/limits.h"

namespace ldv::format {

JsonExtent::Outcome JsonExtent::scan(std::string_view text) {
  for (; length_ < text.size(); ++length_) {
    const Outcome outcome = step(text[length_]);
    if (outcome == Outcome::kComplete) ++length_;
    if (outcome != Outcome::kUnfinished) return outcome;
    last_ = text[length_];
  }
  return Outcome::kUnfinished;
}

JsonExtent::Outcome JsonExtent::step(char c) {
  if (c == '\n' || c == '\r') {
    if (in_string_ || (one_line_ && lines_ == 0 && marks_ > 1)) return Outcome::kBroken;
    if (c == '\r' || last_ != '\r') ++lines_;
    return Outcome::kUnfinished;
  }
  if (in_string_) {
    if (std::exchange(escaped_, false)) return Outcome::kUnfinished;
    escaped_ = c == '\\';
    in_string_ = c != '"';
    return Outcome::kUnfinished;
  }
  if (c == ' ' || c == '\t') return Outcome::kUnfinished;

  const char before = std::exchange(last_mark_, c);
  ++marks_;
  in_string_ = c == '"';
  if (c == '{' || c == '[') {
    if (before != ',' && before != ':' && before != '[') return Outcome::kBroken;
    if (++depth_ > kMaxNesting) return Outcome::kTooDeep;
  }
  return (c == '}' || c == ']') && --depth_ == 0 ? Outcome::kComplete : Outcome::kUnfinished;
}

}  // namespace ldv::format
