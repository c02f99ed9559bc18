// Finds where a JSON object or array ends, while its text is still arriving.
#pragma once

#include <cstddef>
#include <string_view>

namespace ldv::format {

// It only counts brackets. Whether the text between them is JSON is for a parser to say.
class JsonExtent {
 public:
  enum class Outcome {
    kUnfinished,
    kComplete,
    kBroken,  // It was cut short: a line ends in a string, or the next value starts inside it.
    kTooDeep,
  };

  // With `one_line`, the value is broken at the end of its first line, unless that is only a
  // bracket.
  explicit JsonExtent(bool one_line = false) : one_line_(one_line) {}

  // `text` starts with the value's bracket, and may only have grown since the last call.
  Outcome scan(std::string_view text);

  std::size_t length() const { return length_; }
  // The line ends within length().
  std::size_t lines() const { return lines_; }

 private:
  Outcome step(char c);

  bool one_line_;
  std::size_t length_ = 0;
  std::size_t lines_ = 0;
  std::size_t depth_ = 0;
  std::size_t marks_ = 0;  // Characters outside strings, other than white space.
  char last_mark_ = ',';
  char last_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace ldv::format
