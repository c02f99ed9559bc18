// A flat record of named fields: what every text format is read into.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/value.h"
#include "format/numbers.h"

namespace ldv::format {

struct Field {
  enum class Kind : std::uint8_t {
    kNull,
    kBoolean,
    kNumber,
    kText,
    kCell,     // From CSV or XML, which have no types: it is whatever it spells.
    kMissing,  // Its row ended before it.
  };

  std::string_view name;
  std::string_view text;  // As written, without quotes or escapes. Empty if it is null or missing.
  Kind kind = Kind::kNull;
};

// Borrowed: it is valid during the call that hands it over.
struct Record {
  std::span<const Field> fields;
  std::uint64_t line = 0;  // From 1, or 0 if it is not known.
  // Records with the same shape, other than 0, have the same names in the same order.
  std::uint64_t shape = 0;
  DecimalMark decimal_mark = DecimalMark::kPoint;
  bool from_table = false;
  std::size_t inherited = 0;  // So many of its last fields belong to what encloses it.

  // The finite number that one of its fields is or spells.
  std::optional<double> number(const Field& field) const;
  // The field with its type. A cell of digits that is a code (007, or 16 digits) stays text.
  Value value(const Field& field) const;
};

using OnRecord = std::function<void(const Record&)>;

// A number for Record::shape that has not been used before.
std::uint64_t new_shape();

// In lower case, without spaces, hyphens and underscores: "Sensor ID" is "sensorid".
std::string fold_name(std::string_view name);

// What follows the last dot.
std::string_view leaf_name(std::string_view name);

// Quoted and shortened, for a message.
std::string excerpt(std::string_view text);

// "a, b, c", shortened, for a message.
std::string list_names(std::span<const Field> fields);

}  // namespace ldv::format
