// Gives each record of a stream its time: from its fields, from the rows above it or by `interval`.
#pragma once

#include <cstdint>
#include <string>

#include "core/tally.h"
#include "format/parse_options.h"
#include "format/record_plan.h"
#include "format/time/times.h"
#include "view/repeat_finder.h"

namespace ldv::format {

// For each record, call begin_row() and read(), and then accept_row() if it makes a reading.
class RecordTimes {
 public:
  // Throws if the timezone is unknown.
  RecordTimes(const ParseOptions& options, Tally& tally);

  void begin_row(const Record& record, const RecordPlan& plan);
  // A row that could not be read still takes its `interval`.
  void skip_row() { ++rows_; }
  // Whether it is what a spreadsheet adds below a table or a group: it says so in place of a source
  // or a date, and has no time.
  bool is_total(const Record& record, const RecordPlan& plan) const;
  // False if the field for the time holds something else. `time` stays invalid if there is none.
  bool read(const Record& record, const RecordPlan& plan, WrittenTime& time);
  // Gives a row with no time its place by `interval`.
  void accept_row(const Record& record, const RecordPlan& plan, WrittenTime& time);

  // Warns if the first record of a plan looks as if it meant another time than it will get.
  void warn_of(const Record& record, const RecordPlan& plan);
  // Warns if `interval` has spread a snapshot over time.
  void finish();

 private:
  WrittenTime read_written(const Record& record, const RecordPlan& plan, const Field& field);

  Tally& tally_;
  Time interval_;
  TimeReader times_;
  std::int64_t rows_ = 0;
  std::string last_date_;
  bool has_had_time_ = false;
  RepeatFinder spaced_sources_;  // Of the rows that `interval` has given a time.
};

}  // namespace ldv::format
