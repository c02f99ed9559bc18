#include "format/csv/view_csv.h"

#include <map>
#include <vector>

#include "format/csv/csv_row.h"

namespace ldv::format {
namespace {

void append_next_cell(std::string& out, const Value& value) {
  out += ',';
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    append_csv_text(out, *text, false);
  } else {
    out += to_text(value);
  }
}

}  // namespace

std::string view_as_csv(std::span<const Row> rows, const AttributeChoice& attributes) {
  std::string out = "source,value";
  std::map<std::string_view, std::size_t> columns;
  for (const Row& row : rows) {
    attributes.for_each(row.attributes.view(), [&](std::string_view name, const Value&) {
      if (columns.emplace(name, columns.size()).second) append_next_cell(out, name);
    });
  }
  std::vector<Value> cells;
  for (const Row& row : rows) {
    cells.assign(columns.size(), Null());
    attributes.for_each(row.attributes.view(), [&](std::string_view name, const Value& value) {
      cells[columns[name]] = value;
    });
    out += "\r\n";
    append_csv_text(out, row.source.view(), false);
    append_next_cell(out, row.value);
    for (const Value& cell : cells) append_next_cell(out, cell);
  }
  return out + "\r\n";
}

}  // namespace ldv::format
