// What to do with each field of the records of one shape.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/field_roles.h"

namespace ldv::format {

struct RecordPlan {
  struct Column {
    std::size_t index;
    std::string name;
  };

  RecordPlan(const Record& record, const FieldRoles& finder, Layout layout);

  bool fits(const Record& record) const;
  // Null if the record gives no time.
  const Field* time_field(const Record& record) const;

  std::uint64_t shape;
  std::size_t inherited;
  std::vector<std::string> names;

  std::array<std::optional<FieldRoles::Match>, kRoleNames.size()> roles;
  std::optional<std::size_t> date;  // If the time may be only a time of day.
  bool date_stands_alone = false;   // It is the time where the time of day is empty.
  bool time_may_be_day_number = false;
  std::optional<std::size_t> unused_time_of_day;  // Beside a time that is only a date.
  std::vector<Column> attributes;
  std::vector<std::size_t> sources;  // In the wide layout.
  std::size_t needed = 0;            // A shorter row has lost a field that has a role.

 private:
  void find_roles(const Record& record, const FieldRoles& finder, Layout layout);
  void find_date(const Record& record);
  void find_time_of_day(const Record& record);
  void sort_fields(const Record& record, const FieldRoles& finder, Layout layout);
  std::optional<Role> role_of(std::size_t index) const;
};

}  // namespace ldv::format
