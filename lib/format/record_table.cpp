#include "format/record_table.h"

#include <algorithm>
#include <utility>

#include "format/json/json_document.h"
#include "format/terminal_table.h"

namespace ldv::format {

void RecordTable::add(std::string_view json_object) {
  constexpr std::size_t kWidestCell = 400;
  const Node record = read_json(json_object);
  FlatFields flat;
  flat.add(record);
  Cells& cells = rows_.emplace_back();
  for (const Field& field : flat.fields()) {
    const std::string name = printable(field.name, kWidestCell);
    const auto column = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (column == names_.size()) names_.push_back(name);
    cells.resize(names_.size());
    cells[column] = field.kind == Field::Kind::kNull ? "null" : printable(field.text, kWidestCell);
  }
}

std::string RecordTable::take() {
  if (rows_.empty()) return "";
  rows_.insert(rows_.begin(), std::exchange(names_, {}));
  std::string text;
  for (const std::string& line : lined_up(std::exchange(rows_, {}))) text.append(line) += '\n';
  return text;
}

}  // namespace ldv::format
