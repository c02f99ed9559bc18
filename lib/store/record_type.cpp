#include "store/record_type.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "format/encoder.h"
#include "format/json/json_text.h"
#include "format/limits.h"
#include "store/names.h"

namespace ldv::store {
namespace {

// The first name of each type is the one that is stored and shown.
constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, FieldType>>({
    {"any", FieldType::kAny},
    {"boolean", FieldType::kBoolean},
    {"bigint", FieldType::kInteger},
    {"int", FieldType::kInteger},
    {"integer", FieldType::kInteger},
    {"int32", FieldType::kInteger},
    {"int64", FieldType::kInteger},
    {"smallint", FieldType::kInteger},
    {"tinyint", FieldType::kInteger},
    {"double", FieldType::kDouble},
    {"float", FieldType::kDouble},
    {"string", FieldType::kString},
});

// From here on, a double may be a neighbour of the integer that was meant.
constexpr double kExactIntegers = 0x1p53;

Cell number_cell(double number) {
  if (!std::isfinite(number)) return Null();
  const bool whole = std::abs(number) < kExactIntegers && number == std::trunc(number);
  return whole ? Cell(static_cast<std::int64_t>(number)) : Cell(number);
}

Cell attribute_cell(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return number_cell(*number);
  if (const auto* text = std::get_if<std::string_view>(&value)) return std::string(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  return Null();
}

// False if it is of another type.
bool convert(Cell& cell, FieldType type) {
  switch (type) {
    case FieldType::kAny:
      return true;
    case FieldType::kBoolean:
      return std::holds_alternative<bool>(cell);
    case FieldType::kString:
      return std::holds_alternative<std::string>(cell);
    case FieldType::kDouble:
      if (const auto* whole = std::get_if<std::int64_t>(&cell)) cell = static_cast<double>(*whole);
      return std::holds_alternative<double>(cell);
    case FieldType::kInteger:
      if (const auto* number = std::get_if<double>(&cell)) cell = number_cell(*number);
      return std::holds_alternative<std::int64_t>(cell);
  }
  return false;
}

class Fitter {
 public:
  explicit Fitter(const RecordType& type) : type_(type) { row_.cells.resize(type.fields.size()); }

  // `field` is the type's field of that name, if it has one.
  void add(const DeclaredField* field, std::string_view name, Cell cell) {
    if (field == nullptr) return add_undeclared(name, cell);
    if (!std::holds_alternative<Null>(cell) && !convert(cell, field->type)) {
      std::string shown;
      append_json_cell(shown, cell);
      if (const auto* text = std::get_if<std::string>(&cell)) shown = format::excerpt(*text);
      refuse(field->name + " is " + shown + ", which is no " + std::string(name_of(field->type)));
    }
    row_.cells[field - type_.fields.data()] = std::move(cell);
  }

  Row finish() {
    for (std::size_t i = 0; i < row_.cells.size(); ++i) {
      if (type_.fields[i].optional || !std::holds_alternative<Null>(row_.cells[i])) continue;
      refuse(type_.fields[i].name + " is missing or null, and is not declared with a ?");
    }
    if (!row_.rest.empty()) row_.rest += '}';
    return std::move(row_);
  }

 private:
  void add_undeclared(std::string_view name, const Cell& cell) {
    if (!type_.open) refuse("the type is closed, and has no field " + format::excerpt(name));
    format::append_json_string(row_.rest += row_.rest.empty() ? '{' : ',', name);
    append_json_cell(row_.rest += ':', cell);
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Misfit("does not fit the type " + type_.name + ": " + reason + ".");
  }

  const RecordType& type_;
  Row row_;
};

}  // namespace

std::optional<Cell> read_number_cell(std::string_view text) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error == std::errc() && end == text.data() + text.size()) return whole;
  if (const auto number = format::read_number(text)) return *number;
  return std::nullopt;
}

Cell cell_of(const format::Field& field) {
  switch (field.kind) {
    case format::Field::Kind::kBoolean:
      return field.text == "true";
    case format::Field::Kind::kNumber:
      return read_number_cell(field.text).value_or(Null());
    case format::Field::Kind::kText:
    case format::Field::Kind::kCell:
      return std::string(field.text);
    default:
      return Null();
  }
}

void append_json_cell(std::string& out, const Cell& cell) {
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) {
    out += std::to_string(*whole);
  } else if (const auto* number = std::get_if<double>(&cell)) {
    if (!std::isfinite(*number)) return append_json_cell(out, Null());
    const std::size_t start = out.size();
    append_number(out, *number);
    if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    format::append_json_string(out, *text);
  } else if (const auto* flag = std::get_if<bool>(&cell)) {
    out += *flag ? "true" : "false";
  } else {
    out += "null";
  }
}

std::string_view name_of(FieldType type) {
  return std::ranges::find(kTypeNames, type, [](const auto& entry) { return entry.second; })->first;
}

std::optional<FieldType> field_type_named(std::string_view name) {
  for (const auto& [known, type] : kTypeNames) {
    if (same_name(known, name)) return type;
  }
  return std::nullopt;
}

const DeclaredField* RecordType::find(std::string_view field) const {
  const auto found = std::ranges::find_if(
      fields, [&](const DeclaredField& declared) { return same_name(declared.name, field); });
  return found == fields.end() ? nullptr : &*found;
}

Row fit(const RecordType& type, const format::Node& record) {
  if (record.kind != format::Field::Kind::kMissing ||
      (!record.children.empty() && record.children[0].listed)) {
    throw Misfit("is no JSON object.");
  }
  format::FlatFields flat;
  try {
    flat.add(record);
  } catch (const format::DocumentError& error) {
    throw Misfit(error.what() + std::string("."));
  }
  return fit(type, flat.fields());
}

Row fit(const RecordType& type, std::span<const format::Field> fields) {
  Fitter fitter(type);
  for (const format::Field& field : fields) {
    fitter.add(type.find(field.name), field.name, cell_of(field));
  }
  return fitter.finish();
}

Row fit(const RecordType& type, const Reading& reading) {
  Fitter fitter(type);
  const auto add_envelope = [&](std::string_view name, Cell cell) {
    const DeclaredField* field = type.find(name);
    if (field != nullptr || type.open) fitter.add(field, name, std::move(cell));
  };
  const auto add = [&](std::string_view name, const Value& value) {
    const DeclaredField* field = type.find(name);
    const auto* number = std::get_if<double>(&value);
    if (field == nullptr || field->type != FieldType::kString || number == nullptr ||
        !std::isfinite(*number)) {
      return fitter.add(field, name, attribute_cell(value));
    }
    // The field that the source was taken from is spelt as the source is: 1.50, not 1.5.
    const bool is_source = parse_number(reading.source) == *number;
    fitter.add(field, name, is_source ? std::string(reading.source) : to_text(value));
  };

  const DeclaredField* source = type.find("source");
  const bool numbered = source != nullptr &&
                        (source->type == FieldType::kInteger || source->type == FieldType::kDouble);
  const auto number = numbered ? read_number_cell(reading.source) : std::nullopt;
  add_envelope("source", number ? *number : Cell(std::string(reading.source)));
  if (reading.seq != kNoSeq) add_envelope("seq", reading.seq);
  if (reading.time != kNoTime) add_envelope("time", number_cell(to_seconds(reading.time)));
  if (!is_absent(reading.value)) add("value", reading.value);
  for (const auto& [name, value] : reading.attributes) {
    if (!format::is_shadowed(name, reading)) add(name, value);
  }
  return fitter.finish();
}

}  // namespace ldv::store
