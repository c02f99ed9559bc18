// The properties that ldvparse shares with the sources of readings.
#pragma once

#include <string>
#include <vector>

#include "elements/base/element_type.h"
#include "format/formats.h"

namespace ldv::gst {

// The fields of `stats` that a parser counts.
inline std::vector<Counter> parse_causes() {
  return {"bad-line", "bad-frame", "no-source", "bad-time", "bad-seq", "over-limit"};
}

// Here and below, T's settings derive from format::ParseOptions.
template <typename T>
void describe_field_properties(
    ElementClass<T>& type,
    const char* source_blurb =
        "The field that names the source (unset: source, sensor_id, id, ...)") {
  using Options = format::ParseOptions;
  type.property("source-field", &Options::source_field, source_blurb);
  type.property("value-field", &Options::value_field,
                "The field that holds the value (unset: value, val or reading)");
  type.property("time-field", &Options::time_field,
                "The field that holds the time (unset: time, timestamp, date, ...)");
  type.property("seq-field", &Options::seq_field,
                "The field that counts a source's readings (unset: seq, sequence, ...)");
}

// `interval` is left to T.
template <typename T>
void describe_parse_properties(ElementClass<T>& type) {
  using format::DateOrder;
  using format::Layout;
  using Options = format::ParseOptions;

  std::vector<Choice<format::Format>> formats = {
      {format::Format::kAuto, "auto", "Tell from the first bytes"}};
  for (const format::FormatEntry& entry : format::formats()) {
    formats.push_back({format::format_named(entry.name), entry.name, entry.description});
  }
  type.choice("format", &Options::format, "LdvParseFormat", formats, "The format of the input");
  type.property("encoding", &Options::encoding,
                "The encoding of text, such as windows-1251 (unset: UTF-8, UTF-16, Windows-1252, "
                "or what XML declares)");
  type.choice("layout", &Options::layout, "LdvLayout",
              {{Layout::kLong, "long", "A row for each reading"},
               {Layout::kWide, "wide", "A column for each source"}},
              "How a table holds its readings");
  describe_field_properties(type);
  type.property("timezone", &Options::timezone,
                "The zone of times that name none, such as Europe/Paris or +02:00");
  type.choice("date-order", &Options::date_order, "LdvDateOrder",
              {{DateOrder::kAuto, "auto", "Tell from the other dates"},
               {DateOrder::kDayFirst, "day-first", "01/02/2026 is in February"},
               {DateOrder::kMonthFirst, "month-first", "01/02/2026 is in January"}},
              "How to read a date that could have its day or its month first");
  type.property("sort", &Options::sort, "Read the whole input, and put it in time order");
  type.property("schema", &Options::schema, "An XSD file that each XML document must fit");
}

template <typename T>
void describe_row_interval(ElementClass<T>& type) {
  type.property("interval", &format::ParseOptions::interval, kDuration,
                "Seconds between rows that have no time, from time 0 (0: leave them without)");
}

}  // namespace ldv::gst
