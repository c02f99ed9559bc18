// A channel's body, made ready for SQLite on one connection.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "channel/query/resolve.h"
#include "channel/query/row_format.h"

namespace ldv::channel {

// For each dataset's id, the last version that is not new.
using Marks = std::map<std::int64_t, std::int64_t>;

// As a JSON object.
std::string write_marks(const Marks& marks);
Marks read_marks(std::string_view json);

// For some datasets' ids, an SQL condition. The query sees only the rows that meet it.
using RowFilters = std::map<std::int64_t, std::string>;

// While it exists, temporary views that know which rows are new hide those of its datasets.
class Body {
 public:
  // `warn` is as for resolve(). Throws a LineError.
  Body(store::Database& database, TokenSpan written, std::span<const Parameter> parameters,
       bool continuous, const Warn& warn, const RowFilters& filters = {});

  const std::vector<store::Dataset>& datasets() const { return views_.datasets; }
  // Its parameters are ?1, ?2 and so on.
  const Tokens& query() const { return query_; }
  const RowFormat& format() const { return format_; }

  // Called in the transaction in which the query is then run.
  void set_marks(const Marks& marks);

 private:
  struct Views {
    Views(store::Database& connection, TokenSpan written, bool continuous,
          const RowFilters& filters);
    Views(const Views&) = delete;
    Views& operator=(const Views&) = delete;
    ~Views();

    store::Database& database;
    std::vector<store::Dataset> datasets;
    Marks marks;
    std::string removal;
  };

  std::string table_of_new(const store::Dataset& history);
  void read_only_new_history();

  Views views_;
  Tokens query_;
  RowFormat format_;
  std::string refreshing_;
};

}  // namespace ldv::channel
