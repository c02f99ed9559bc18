// The declared type of a dataset's records, and the fitting of a record to it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "format/document.h"
#include "store/cell.h"
#include "view/readings.h"

namespace ldv::store {

// The column of an open type's dataset that holds the undeclared fields, as a JSON object.
inline constexpr std::string_view kRestColumn = "attributes";

// The integer or else the finite number that `text` spells.
std::optional<Cell> read_number_cell(std::string_view text);
Cell cell_of(const format::Field& field);
// A double keeps its point, so that it reads back as one.
void append_json_cell(std::string& out, const Cell& cell);

enum class FieldType { kAny, kBoolean, kInteger, kDouble, kString };

std::string_view name_of(FieldType type);
// In any letter case.
std::optional<FieldType> field_type_named(std::string_view name);

struct DeclaredField {
  std::string name;
  FieldType type = FieldType::kAny;
  bool optional = false;
};

struct RecordType {
  std::string name;
  bool open = true;  // Records may have other fields too.
  std::vector<DeclaredField> fields;

  // In any letter case, as SQL finds a column.
  const DeclaredField* find(std::string_view field) const;
};

// A record that fits its type.
struct Row {
  std::vector<Cell> cells;  // One for each declared field.
  std::string rest;         // The others as a JSON object, or empty.
};

// Its message continues a sentence that names the record.
class Misfit : public Error {
 public:
  explicit Misfit(const std::string& message, SourceLocation where = SourceLocation::current())
      : Error(Kind::kInput, message, where) {}
};

// These throw a Misfit. Nested objects and lists are flattened to dotted names, as in a reading.
Row fit(const RecordType& type, const format::Node& record);
Row fit(const RecordType& type, std::span<const format::Field> fields);
// A reading may come from a table, whose cells have no types. So a number will do as a string, and
// `source` as a number. A closed type need not declare `source`, `time` and `seq`.
Row fit(const RecordType& type, const Reading& reading);

}  // namespace ldv::store
