// Finding the delimiter and the header of a table from its first rows.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "format/record.h"

namespace ldv::format {

// True for a row whose cells' texts name a column that the caller is looking for.
using IsHeader = std::function<bool(std::span<const Field> cells)>;

struct CsvDialect {
  char delimiter = ',';
  std::size_t header_offset = 0;  // What is before it is a title.
  // The caller knew the header, or two rows after it are as wide.
  bool sure = false;
};

// `sample` is the start of a table, in whole lines. Nothing if they are all blank.
std::optional<CsvDialect> find_dialect(std::string_view sample, const IsHeader& is_header);

}  // namespace ldv::format
