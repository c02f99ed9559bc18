// The tables of a database, their version, and its datasets.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/database.h"

namespace ldv::store {

enum class Mode {
  kUpsert,  // The newest reading of each source.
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

// Makes the dataset, and an SQL view of that name, if it is new. Throws if it has another mode.
Dataset declare_dataset(Database& database, const std::string& name, Mode mode);

}  // namespace ldv::store
