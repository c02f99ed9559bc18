// A dataset with mode=upsert: a table with a column for each declared field, behind a view.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/record_type.h"
#include "store/schema.h"

namespace ldv::store {

struct Layout {
  RecordType type;
  std::vector<std::string> key;
  bool active = true;  // Channels may ask which of its rows are new.
};

// That of a dataset which was not declared, but made by ldvstoresink.
Layout layout_of_readings();
Layout layout_of(Database& database, const Dataset& dataset);

void save_type(Database& database, const RecordType& type);
std::optional<RecordType> find_type(Database& database, const std::string& name);

// The rest is called in a transaction, for a dataset that is listed in ldv_datasets.
void create_records(Database& database, const Dataset& dataset, const Layout& layout);
void save_layout(Database& database, const Dataset& dataset, const Layout& layout);

// Its rowid is `ldv_version`, and its other columns are those of the view.
std::string table_of(const Dataset& dataset);
// Of the view, with commas.
std::string columns_of(const Layout& layout);

class RowWriter {
 public:
  // Unless it `replaces`, a row with a key that is there already is an error.
  RowWriter(Database& database, const Dataset& dataset, const Layout& layout, bool replaces = true);

  void write(std::span<const Row> rows);
  // Its versions follow `version`, and have been reserved.
  void write(std::span<const Row> rows, std::int64_t version);

 private:
  std::vector<const Row*> in_order_of_keys(std::span<const Row> rows) const;
  void write(const Row& row, std::int64_t version);

  Database& database_;
  Dataset dataset_;
  bool open_;
  std::vector<std::size_t> key_;  // Places among a row's cells.
  Statement insert_;
};

}  // namespace ldv::store
