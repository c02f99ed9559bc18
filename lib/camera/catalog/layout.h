// Which of a catalogue's records are cameras, and which of its fields say what about them.
#pragma once

#include <optional>
#include <vector>

#include "camera/catalog/addresses.h"
#include "camera/catalog/catalog.h"
#include "camera/catalog/positions.h"

namespace ldv::camera {

struct Layout {
  std::vector<std::size_t> rows;     // Of the cameras.
  std::vector<Address> addresses;    // One for each of those.
  std::vector<std::size_t> lacking;  // Rows with no address.
  // The columns that addresses were chosen from, best first, and one that would have done as well.
  std::vector<AddressColumn> candidates;
  const Column* rival = nullptr;
  std::string advice;  // On how to get more or better addresses, if there is a way.
  const Column* id = nullptr;
  const Column* name = nullptr;
  const Column* site = nullptr;  // If `name` needs it.
  PositionColumns position;

  // Throws if there is no camera, with a message that continues a sentence about the catalogue.
  static Layout of(const Table& table, const std::string& base, const CatalogOptions& options,
                   const std::optional<std::string>& earlier_id);
};

// For Table::of().
format::Weigh weigh_for(const CatalogOptions& options);

}  // namespace ldv::camera
