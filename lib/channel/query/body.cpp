#include "channel/query/body.h"

#include <sqlite3.h>

#include <algorithm>

#include "channel/language/dialect.h"
#include "channel/language/select.h"
#include "format/json/json_document.h"
#include "format/json/json_writer.h"
#include "store/names.h"
#include "store/records.h"

namespace ldv::channel {
namespace {

void give_mark(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  const Marks& marks = *static_cast<const Marks*>(sqlite3_user_data(context));
  const auto mark = marks.find(sqlite3_value_int64(values[0]));
  if (mark != marks.end()) sqlite3_result_int64(context, mark->second);
}

std::string after_mark(const store::Dataset& dataset) {
  return " > ldv_mark(" + std::to_string(dataset.id) + ")";
}

std::string view_query(store::Database& database, const store::Dataset& dataset, bool continuous) {
  const std::string is_new = after_mark(dataset) + " AS " + std::string(kNewColumn);
  if (dataset.mode == store::Mode::kAppend) {
    return store::history_query(dataset, continuous ? ", r.version" + is_new : "");
  }
  const store::Layout layout = store::layout_of(database, dataset);
  return "SELECT " + store::columns_of(layout) +
         (continuous && layout.active ? ", ldv_version" + is_new : "") + " FROM " +
         store::table_of(dataset);
}

// History is kept in the order of source and time, so new readings are looked for by their time.
std::string new_history_query(const store::Dataset& dataset) {
  const std::string ours = "dataset = " + std::to_string(dataset.id);
  const std::string is_new = "version" + after_mark(dataset);
  return store::history_query(dataset, ", 1 AS " + std::string(kNewColumn),
                              "(SELECT * FROM ldv_recent WHERE " + is_new +
                                  " UNION ALL SELECT * FROM ldv_history WHERE " + is_new +
                                  " AND source IN (SELECT id FROM ldv_sources WHERE " + ours +
                                  ") AND time >= (SELECT min(earliest) FROM ldv_moves WHERE " +
                                  ours + " AND " + is_new + ") LIMIT -1)");
}

bool asks_for_new(const Select& select, const Token& alias) {
  return std::ranges::any_of(select.conditions, [&](TokenSpan condition) {
    return condition.size() == 3 && condition[0].names(alias.name()) && condition[2].is(kNewColumn);
  });
}

}  // namespace

std::string write_marks(const Marks& marks) {
  format::Json json = format::Json::object();
  for (const auto& [dataset, version] : marks) json.add(std::to_string(dataset), version);
  return json.text();
}

Marks read_marks(std::string_view json) {
  Marks marks;
  for (const format::Node& node : format::read_json(json).children)
    marks[std::stoll(node.name)] = std::stoll(node.text);
  return marks;
}

Body::Views::Views(store::Database& connection, TokenSpan written, bool continuous,
                   const RowFilters& filters)
    : database(connection), datasets(datasets_named_in(database, written)) {
  std::string creation;
  for (const store::Dataset& dataset : datasets) {
    const std::string name = "temp." + store::quoted_name(dataset.name);
    creation += "CREATE VIEW " + name + " AS " + view_query(database, dataset, continuous);
    creation += filters.contains(dataset.id) ? " WHERE " + filters.at(dataset.id) + ";" : ";";
    removal += "DROP VIEW " + name + ";";
  }
  database.execute(creation);
  sqlite3_create_function(database.handle(), "ldv_mark", 1,
                          SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, &marks, give_mark,
                          nullptr, nullptr);
}

Body::Views::~Views() {
  sqlite3_exec(database.handle(), removal.c_str(), nullptr, nullptr, nullptr);
  sqlite3_create_function(database.handle(), "ldv_mark", 1, SQLITE_UTF8, nullptr, nullptr, nullptr,
                          nullptr);
}

Body::Body(store::Database& database, TokenSpan written, std::span<const Parameter> parameters,
           bool continuous, const Warn& warn, const RowFilters& filters)
    : views_(database, written, continuous, filters),
      query_(resolve(database, to_sqlite({written.begin(), written.end()}, parameters), warn)),
      format_(store::Statement(database, render(query_)), written, parameters) {
  if (sqlite3_stmt_readonly(store::Statement(database, render(query_)).handle()) == 0) {
    throw LineError(written[0].line, "a channel's body is one SELECT, and can only read.");
  }
  query_ = join_distances(std::move(query_));
  read_only_new_history();
}

void Body::set_marks(const Marks& marks) {
  views_.marks = marks;
  views_.database.execute(refreshing_);
}

// Makes it when it is first asked for.
std::string Body::table_of_new(const store::Dataset& history) {
  std::string name = "ldv_new_" + std::to_string(history.id);
  if (refreshing_.find(name + ";") != std::string::npos) return name;
  views_.database.execute("CREATE TEMP TABLE " + name +
                          " (source TEXT, time, seq INTEGER, value REAL, attributes, ldv_new)");
  views_.removal += "DROP TABLE temp." + name + ";";
  refreshing_ +=
      "DELETE FROM " + name + "; INSERT INTO " + name + " " + new_history_query(history) + ";";
  return name;
}

// Where a SELECT wants only the new rows of a history, it is given a table of just those.
void Body::read_only_new_history() {
  for (std::size_t i = query_.size(); i-- > 0;) {
    const auto select =
        query_[i].is("select") ? read_select(TokenSpan(query_).subspan(i)) : std::nullopt;
    if (!select) continue;
    Tokens changed = query_;
    for (auto table = select->tables.rbegin(); table != select->tables.rend(); ++table) {
      const auto dataset = std::ranges::find_if(datasets(), [&](const store::Dataset& known) {
        return known.mode == store::Mode::kAppend && table->name->names(known.name);
      });
      if (dataset == datasets().end() || !asks_for_new(*select, *table->alias)) continue;
      Tokens source;
      append_sql(source, table_of_new(*dataset) + " " + table->alias->text);
      replace(changed, table->name - query_.data(), table->alias - query_.data() + 1, source);
    }
    query_ = std::move(changed);
  }
}

}  // namespace ldv::channel
