// The tables of a database, their version, and its datasets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/database.h"

namespace ldv::store {

enum class Mode {
  kUpsert,  // The newest record of each key.
  kAppend,  // Every reading.
};

struct Dataset {
  std::int64_t id = 0;
  std::string name;
  Mode mode = Mode::kUpsert;
};

// Throws for another program's file, or one from a later release. To write, it makes the tables or
// brings them up to date.
Database open_database(const std::string& path, Access access);

std::vector<Dataset> list_datasets(Database& database);
std::optional<Dataset> find_dataset(Database& database, const std::string& name);

struct Layout;
// These three are called in a transaction. A dataset with a layout has mode=upsert.
Dataset create_dataset(Database& database, const std::string& name, const Layout& layout);
void drop_dataset(Database& database, const Dataset& dataset);
// Returns the version before the first of `count` new ones.
std::int64_t reserve_versions(Database& database, const Dataset& dataset, std::int64_t count);

// The query behind the view of a dataset with mode=append. It is over `readings`, which has the
// alias r, and `extra` follows its columns.
std::string history_query(const Dataset& dataset, const std::string& extra = "",
                          const std::string& readings = "ldv_readings");

// Makes the dataset, and an SQL view of that name, if it is new. Throws if it has another mode.
Dataset declare_dataset(Database& database, const std::string& name, Mode mode);

}  // namespace ldv::store
