// Finding each camera's address among a catalogue's fields.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "camera/catalog/look.h"
#include "camera/catalog/table.h"

namespace ldv::camera {

struct Address {
  std::string location;  // A URL or a path. Empty if the row has none.
  Look look;
  double score = 0;  // Its merit, with what its column says of it.
  const Column* column = nullptr;
};

struct AddressColumn {
  const Column* column = nullptr;
  Look usual;         // The commonest kind of its addresses, and their mean merit.
  double factor = 0;  // For its name and its variety.
  double count = 0;
  double length = 0;  // Their mean.

  double merit() const { return usual.merit * factor; }
};

// In all of these, `base` is the catalogue's own path or URL.

// For finding the record that stands for a camera.
unsigned weigh_address(const format::Field& field, std::string_view within);

// The columns that may hold cameras' addresses, best first.
std::vector<AddressColumn> find_address_columns(const Table& table, const std::string& base);
// The best of those that would, if it were known where their file names or paths start from.
std::optional<AddressColumn> find_path_column(const Table& table, const std::string& base);

// A row's address in one column, and the best one in any of `columns`.
Address address_in(const AddressColumn& column, std::size_t row, const std::string& base);
Address address_of(const std::vector<AddressColumn>& columns, std::size_t row,
                   const std::string& base);
// In a column that the user has named, any text counts.
Address named_address(const Column& column, std::size_t row, const std::string& base);
// Whether another address of the same record might as well be the camera's.
bool contests(const Address& rival, const Address& chosen);

// Whether the table is a catalogue of our own, whose column `url` is to be taken at its word.
bool is_own_catalog(const Table& table, const std::string& base);

// A URL as it is, a file:// URL as a path, and a relative one as seen from `base`.
std::string locate(std::string_view text, const std::string& base);

}  // namespace ldv::camera
