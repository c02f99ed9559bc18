// The quick way to read JSON lines that differ only in their values, as nearly all in a stream do.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/record.h"

namespace ldv::format {

// What lies between the values of a line is compared, not parsed.
class JsonShape {
 public:
  // `line` is valid JSON, and `fields` are its values in order.
  JsonShape(std::string_view line, std::span<const Field> fields);

  // The length of the value of this shape that `text` starts with, or 0. Strings with escapes do
  // not match.
  std::size_t match(std::string_view text);
  // Of the last match.
  Record record(std::uint64_t line) const { return {fields_, line, id_}; }

 private:
  std::vector<std::string> between_;  // One before each value, and one after the last.
  std::vector<std::string> names_;
  std::vector<Field> fields_;
  std::uint64_t id_ = new_shape();
};

}  // namespace ldv::format
