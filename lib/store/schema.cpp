#include "store/schema.h"

#include "core/error.h"
#include "store/names.h"
#include "store/records.h"
#include "store/schema_steps.h"
#include "store/write_ahead_log.h"

namespace ldv::store {
namespace {

constexpr std::int64_t kApplicationId = 0x4C445631;  // "LDV1"

std::string_view name_of(Mode mode) { return mode == Mode::kAppend ? "append" : "upsert"; }

// 0 for an empty file.
std::int64_t checked_version(Database& database) {
  Statement header(database,
                   "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                   "FROM pragma_application_id, pragma_user_version");
  header.step();
  const std::string subject = "the database \"" + database.path() + "\" ";
  if (header.integer(0) != kApplicationId) {
    if (header.integer(2) == 0) return 0;
    throw Error(Error::Kind::kInput,
                subject + "is another program's. Give one that ldv made, or a new file.");
  }
  const std::int64_t version = header.integer(1);
  if (version < 0 || version > std::ssize(kSteps)) {
    throw Error(Error::Kind::kInput, subject + "is of version " + std::to_string(version) +
                                         ", which needs a later release of " PACKAGE ".");
  }
  return version;
}

void upgrade(Database& database) {
  Transaction transaction(database);
  for (auto step = checked_version(database); step < std::ssize(kSteps); ++step) {
    database.execute(kSteps.at(step));
  }
  database.execute("PRAGMA application_id = " + std::to_string(kApplicationId) +
                   "; PRAGMA user_version = " + std::to_string(kSteps.size()));
  transaction.commit();
}

Dataset list_new_dataset(Database& database, const std::string& name, Mode mode) {
  const auto id =
      Statement(database, "INSERT INTO ldv_datasets (name, mode) VALUES (?, ?) RETURNING id")
          .with(name, name_of(mode))
          .run();
  return {id.value_or(0), name, mode};
}

}  // namespace

Database open_database(const std::string& path, Access access) {
  Database database(path, access);
  const std::int64_t version = checked_version(database);
  if (access == Access::kWrite) {
    use_write_ahead_log(database);
    database.execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000");
    if (version < std::ssize(kSteps)) upgrade(database);
  }
  return database;
}

std::vector<Dataset> list_datasets(Database& database) {
  std::vector<Dataset> datasets;
  if (checked_version(database) == 0) return datasets;
  for (Statement row(database, "SELECT id, name, mode FROM ldv_datasets ORDER BY id");
       row.step();) {
    datasets.push_back({row.integer(0), std::string(row.text(1)),
                        row.text(2) == name_of(Mode::kAppend) ? Mode::kAppend : Mode::kUpsert});
  }
  return datasets;
}

std::optional<Dataset> find_dataset(Database& database, const std::string& name) {
  for (Dataset& dataset : list_datasets(database)) {
    if (same_name(dataset.name, name)) return std::move(dataset);
  }
  return std::nullopt;
}

Dataset create_dataset(Database& database, const std::string& name, const Layout& layout) {
  Dataset dataset = list_new_dataset(database, name, Mode::kUpsert);
  create_records(database, dataset, layout);
  save_layout(database, dataset, layout);
  return dataset;
}

void drop_dataset(Database& database, const Dataset& dataset) {
  database.execute("DROP VIEW " + quoted_name(dataset.name) + "; DROP TABLE IF EXISTS " +
                   table_of(dataset));
  const auto remove = [&](const std::string& table, const char* rows) {
    Statement(database, "DELETE FROM " + table + " WHERE " + rows).with(dataset.id).run();
  };
  for (const char* table : {"ldv_history", "ldv_recent", "ldv_shapes", "ldv_quarters"}) {
    remove(table, "source IN (SELECT id FROM ldv_sources WHERE dataset = ?)");
  }
  remove("ldv_pictures", "jam IN (SELECT number FROM ldv_jams WHERE dataset = ?)");
  for (const char* table : {"ldv_sources", "ldv_moves", "ldv_layouts", "ldv_jams"})
    remove(table, "dataset = ?");
  remove("ldv_datasets", "id = ?");
}

std::int64_t reserve_versions(Database& database, const Dataset& dataset, std::int64_t count) {
  const auto last = Statement(database,
                              "UPDATE ldv_datasets SET version = version + ? "
                              "WHERE id = ? RETURNING version")
                        .with(count, dataset.id)
                        .run();
  if (last) return *last - count;
  throw Error(Error::Kind::kNotFound, "the dataset \"" + dataset.name + "\" has been dropped.");
}

std::string history_query(const Dataset& dataset, const std::string& extra,
                          const std::string& readings) {
  return R"(
SELECT s.name AS source, r.time / 1e6 AS time, r.seq AS seq, r.value AS value,
       json_patch(h.fixed, (SELECT json_group_object(
         n.value, json_extract(r.own, '$[' || n.key || ']')) FROM json_each(h.varying) n))
       AS attributes)" +
         extra + "\nFROM ldv_sources s JOIN " + readings +
         " r ON r.source = s.id JOIN ldv_shapes h ON h.id = r.shape\nWHERE s.dataset = " +
         std::to_string(dataset.id);
}

Dataset declare_dataset(Database& database, const std::string& name, Mode mode) {
  if (name.empty() || is_reserved_name(name)) {
    throw Error(Error::Kind::kSetting,
                "dataset needs a name, and one that does not start with ldv_ or sqlite_.");
  }
  Transaction transaction(database);
  if (auto known = find_dataset(database, name)) {
    if (known->mode == mode) return std::move(*known);
    throw Error(Error::Kind::kSetting,
                "the dataset \"" + name + "\" in \"" + database.path() + "\" was made with mode=" +
                    std::string(name_of(known->mode)) + ". Set that mode, or another dataset.");
  }
  Dataset dataset = list_new_dataset(database, name, mode);
  if (mode == Mode::kAppend) {
    database.execute("CREATE VIEW " + quoted_name(name) + " AS " + history_query(dataset));
  } else {
    create_records(database, dataset, layout_of_readings());
  }
  transaction.commit();
  return dataset;
}

}  // namespace ldv::store
