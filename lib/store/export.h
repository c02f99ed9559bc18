// History as CSV, for a spreadsheet.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace ldv::store {

// As the user wrote it. All but `database` may be empty.
struct ExportRequest {
  std::string database;
  std::string dataset;
  std::string source;
  std::string since;
  std::string until;  // Not included.
  std::string every;
  std::string timezone;
  bool jams = false;
};

// Readings are in time order, and jams newest first. `write` is given the text in pieces.
void export_csv(const ExportRequest& request, const std::function<void(std::string_view)>& write);

}  // namespace ldv::store
