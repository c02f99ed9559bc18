// Makes readings from flat records and from documents.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/error.h"
#include "format/document.h"
#include "format/output.h"
#include "format/record_plan.h"
#include "format/record_times.h"

namespace ldv::format {

class ReadingMapper {
 public:
  // Throws if an option is wrong.
  ReadingMapper(const ParseOptions& options, Output& output);

  // A record that is no reading is rejected.
  void add(const Record& record);
  // `line` is where the document starts. True if the whole of it was taken as one record.
  bool add_document(const Node& root, std::uint64_t line);
  // A row that could not be read still takes its `interval`.
  void skip_row() { times_.skip_row(); }

  // For CsvReader.
  bool is_header(std::span<const Field> cells) const;
  // Whether a table that starts with this row has no header, and its columns are given by number.
  bool is_first_of_data(std::span<const Field> cells) const;
  // Throws if no row of a table with this header could be a reading.
  void check_header(const Record& header) const;
  // Throws if a field that the user named was in no record.
  void finish();

 private:
  const RecordPlan& plan_for(const Record& record);
  const RecordPlan& make_plan(const Record& record);
  void warn_of_lacks();
  bool is_one_record(const Node& root) const;

  void reject_time(const Record& record, const Field& field);
  bool read_seq(const Record& record, const RecordPlan& plan, std::int64_t& seq);
  void add_reading(const Record& record, const RecordPlan& plan, Reading reading,
                   const Field* value, WrittenTime time);
  void add_text_value(const Record& record, const Field& field);
  void refuse(const Record& record, const Error& limit);
  bool reject(Counter cause, const Record& record, const std::string& reason);
  std::string lack(Role role, const Record& record) const;

  Output& output_;
  FieldRoles roles_;
  Layout layout_;
  RecordTimes times_;

  std::vector<RecordPlan> plans_;
  std::size_t oldest_plan_ = 0;
  std::array<bool, kRoleNames.size()> seen_{};
  std::array<std::string, kRoleNames.size()> first_lack_;
  std::array<bool, kRoleNames.size()> unwarned_lack_{};
  bool within_document_ = false;
  AttributesBuilder attributes_;
};

}  // namespace ldv::format
