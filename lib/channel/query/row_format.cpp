#include "channel/query/row_format.h"

#include <sqlite3.h>

#include <algorithm>

#include "channel/language/dialect.h"
#include "format/json/json_document.h"
#include "format/json/json_text.h"

namespace ldv::channel {
namespace {

// A column with no alias is named by its SQL.
std::string with_parameter_names(std::string name, std::span<const Parameter> parameters) {
  for (std::size_t i = parameters.size(); i > 0; --i) {
    const std::string mark = '?' + std::to_string(i);
    for (std::size_t at = 0; (at = name.find(mark, at)) != std::string::npos;) {
      name.replace(at, mark.size(), parameters[i - 1].name);
    }
  }
  return name;
}

// SQLite numbers a subquery's columns that have the same name.
bool is_named(std::string_view column, std::string_view name) {
  return column.substr(0, column.find(':')) == name;
}

void append_value(std::string& out, const store::Statement& row, int column) {
  switch (sqlite3_column_type(row.handle(), column)) {
    case SQLITE_NULL:
      out += "null";
      break;
    case SQLITE_INTEGER:
      out += std::to_string(row.integer(column));
      break;
    case SQLITE_FLOAT:
      format::append_json_value(out, row.number(column));
      break;
    default:
      format::append_json_string(out, row.text(column));
  }
}

}  // namespace

RowFormat::RowFormat(const store::Statement& statement, TokenSpan written,
                     std::span<const Parameter> parameters) {
  const bool names_rest = std::ranges::any_of(
      written, [](const Token& token) { return token.names(store::kRestColumn); });
  for (int i = 0; i < sqlite3_column_count(statement.handle()); ++i) {
    const std::string name =
        with_parameter_names(sqlite3_column_name(statement.handle(), i), parameters);
    if (is_named(name, kNewColumn)) continue;
    const char* declared = sqlite3_column_decltype(statement.handle(), i);
    const std::string_view type = declared == nullptr ? "" : declared;
    Column column{.index = i, .name = name};
    if (type == "BOOLEAN") column.kind = Kind::kBoolean;
    if (type == "JSON") column.kind = Kind::kJson;
    if (is_named(name, store::kRestColumn) && !names_rest) column.kind = Kind::kUndeclared;
    for (int number = 2; has(column.name); ++number)
      column.name = name + '_' + std::to_string(number);
    format::append_json_string(column.key += ',', column.name);
    column.key += ':';
    columns_.push_back(std::move(column));
  }
}

void RowFormat::append(std::string& out, const store::Statement& row) const {
  const std::size_t start = out.size();
  std::vector<std::string> added;
  for (const Column& column : columns_) {
    // A compound query may put anything in a column, whatever its type.
    const int type =
        column.kind == Kind::kPlain ? SQLITE_NULL : sqlite3_column_type(row.handle(), column.index);
    if (column.kind == Kind::kUndeclared) {
      if (type == SQLITE_TEXT) append_undeclared(out, row.text(column.index), added);
      continue;
    }
    out += column.key;
    if (column.kind == Kind::kBoolean && type == SQLITE_INTEGER) {
      out += row.integer(column.index) != 0 ? "true" : "false";
    } else if (column.kind == Kind::kJson && type == SQLITE_TEXT &&
               row.text(column.index).find_first_of("[{") == 0) {
      out += row.text(column.index);
    } else {
      append_value(out, row, column.index);
    }
  }
  if (out.size() == start) out += ',';
  out[start] = '{';
  out += '}';
}

void RowFormat::append_undeclared(std::string& out, std::string_view json,
                                  std::vector<std::string>& added) const {
  if (json == "{}") return;
  const format::Node record = format::read_json(json);
  format::FlatFields flat;
  flat.add(record);
  for (const format::Field& field : flat.fields()) {
    if (has(field.name) || std::ranges::count(added, field.name) > 0) continue;
    format::append_json_string(out += ',', added.emplace_back(field.name));
    store::append_json_cell(out += ':', store::cell_of(field));
  }
}

bool RowFormat::has(std::string_view name) const {
  return std::ranges::any_of(columns_, [&](const Column& column) {
    return column.name == name && column.kind != Kind::kUndeclared;
  });
}

}  // namespace ldv::channel
