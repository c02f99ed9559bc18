// What a parser makes of some bytes, in a form that is easy to compare.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/parser.h"

namespace ldv::format {

struct Parsed {
  std::vector<ReadingBatch> readings;
  std::vector<ViewBatch> views;
  std::string warnings;
  Tally::Counts counts;

  // A line for each reading, such as `a #7 @1.5 =2 name:"x"`, with the attributes in name order;
  // or for each instant, such as `@1 a=2@0.5 name:"x" -b`.
  std::string text() const;
};

Parsed parse_in_pieces(std::string_view bytes, std::size_t piece, const ParseOptions& options = {},
                       bool live = false);

// Also checks that the result, or the error, is the same for several ways of cutting the bytes.
Parsed parse(std::string_view bytes, const ParseOptions& options = {}, bool live = false);

inline std::string read(std::string_view bytes, const ParseOptions& options = {}) {
  return parse(bytes, options).text();
}

}  // namespace ldv::format
