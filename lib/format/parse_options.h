// How bytes are to be read: the properties of ldvparse and of the network sources.
#pragma once

#include <string>

namespace ldv::format {

// Any other value is a place in formats().
enum class Format { kAuto = -1 };

enum class Layout { kLong, kWide };
enum class DateOrder { kAuto, kDayFirst, kMonthFirst };

struct ParseOptions {
  Format format = Format::kAuto;
  std::string encoding;  // As in TextOptions.
  Layout layout = Layout::kLong;
  // Empty: find a field with one of the usual names.
  std::string source_field;
  std::string value_field;
  std::string time_field;
  std::string seq_field;
  std::string timezone = "UTC";
  DateOrder date_order = DateOrder::kAuto;
  double interval = 0;  // Between rows that have no time; 0 leaves them without.
  bool sort = false;
  std::string schema;  // An XSD file.
};

}  // namespace ldv::format
