// Finding each camera's address among a catalogue's fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "camera/catalog/table.h"

namespace ldv::camera {

struct Address {
  std::string location;  // A URL or a path. Empty if the row has none.
  double merit = 0;      // From 0 to 1: a still beats a stream, which beats a thumbnail.
  const Column* column = nullptr;
};

// In all of these, `base` is the catalogue's own path or URL.

// For finding the record that stands for a camera.
unsigned weigh_address(const format::Field& field);

// The columns that hold cameras' addresses, best first.
std::vector<const Column*> find_address_columns(const Table& table, const std::string& base);
// A row's address from the first of `columns` that has one. If the user has `named` the column, any
// text counts.
Address address_of(const std::vector<const Column*>& columns, std::size_t row,
                   const std::string& base, bool named);
// Whether the table is a catalogue of our own, whose column `url` is to be taken at its word.
bool is_own_catalog(const Table& table, const std::string& base);

// A URL with {field} where a record's value goes.
class UrlTemplate {
 public:
  // Throws if it names no field.
  explicit UrlTemplate(std::string_view text);

  const std::vector<std::string>& fields() const { return fields_; }
  // `columns` are those of fields(). Empty if a value is missing.
  std::string fill(const std::vector<const Column*>& columns, std::size_t row) const;

 private:
  std::vector<std::string> texts_;  // One more than the fields.
  std::vector<std::string> fields_;
};

// A URL as it is, a file:// URL as a path, and a relative one as seen from `base`.
std::string locate(std::string_view text, const std::string& base);

}  // namespace ldv::camera
