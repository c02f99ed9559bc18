// The rows of a query as JSON objects.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "channel/definitions.h"
#include "channel/language/tokens.h"
#include "store/database.h"

namespace ldv::channel {

// Where a * brings in an open type's undeclared fields, they are members like the others. A name
// that comes again is numbered: source, source_2.
class RowFormat {
 public:
  // `written` is the query as the user wrote it.
  RowFormat(const store::Statement& statement, TokenSpan written,
            std::span<const Parameter> parameters = {});

  // `row` has the same columns.
  void append(std::string& out, const store::Statement& row) const;

 private:
  enum class Kind { kPlain, kBoolean, kJson, kUndeclared };
  struct Column {
    int index = 0;
    Kind kind = Kind::kPlain;
    std::string name;
    std::string key;  // ,"name":
  };

  void append_undeclared(std::string& out, std::string_view json,
                         std::vector<std::string>& added) const;
  bool has(std::string_view name) const;

  std::vector<Column> columns_;
};

}  // namespace ldv::channel
