// Which field of a record is a reading's source, value, time or seq.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "format/parse_options.h"
#include "format/record.h"

namespace ldv::format {

// In the order of kRoleNames.
enum Role : std::size_t { kSourceRole, kValueRole, kTimeRole, kSeqRole };
inline constexpr std::array<std::string_view, 4> kRoleNames = {"source", "value", "time", "seq"};

class FieldRoles {
 public:
  struct Match {
    std::size_t index = 0;
    // The name only suggests the role (`updated`), so a field that does not fit is no fault.
    bool tentative = false;
  };

  explicit FieldRoles(const ParseOptions& options);

  // The name that the user gave, or nothing.
  const std::string& given(Role role) const { return given_.at(role); }
  // With `nested`, the last part of a dotted name counts too. A record's own fields come first.
  std::optional<Match> find(Role role, const Record& record, bool nested) const;
  // What the user gave, if it is a number from 1, and else 0. In a table that has no such name, it
  // counts columns.
  std::size_t column_number(Role role) const;
  // Whether a field of this plain name could have the role.
  bool suits(Role role, std::string_view name) const;
  // For find_records(): a value marks a reading better than a source, which its parts may have too.
  unsigned weigh(std::string_view name) const;

 private:
  std::optional<std::size_t> rank(Role role, std::string_view name) const;

  std::array<std::string, kRoleNames.size()> given_;
};

}  // namespace ldv::format
