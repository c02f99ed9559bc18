#include "store/schema.h"

#include <array>

#include "view/error.h"

namespace ldv::store {
namespace {

constexpr std::int64_t kApplicationId = 0x4C445631;  // "LDV1"

// Step n takes a file from version n to n + 1. A step that has been released never changes.
// Times are microseconds. `version` rises with each row written to a dataset.
constexpr std::array kSteps = {R"(
CREATE TABLE ldv_datasets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  mode TEXT NOT NULL,
  version INTEGER NOT NULL DEFAULT 0);

CREATE TABLE ldv_records (
  dataset INTEGER NOT NULL, key TEXT NOT NULL, version INTEGER NOT NULL, record TEXT NOT NULL,
  PRIMARY KEY (dataset, key));
CREATE INDEX ldv_records_by_version ON ldv_records (dataset, version);

CREATE TABLE ldv_sources (
  id INTEGER PRIMARY KEY AUTOINCREMENT, dataset INTEGER NOT NULL, name TEXT NOT NULL,
  UNIQUE (dataset, name));

-- What readings of a source share: a JSON object of attributes, and the names of those that vary,
-- whose values are in each reading's JSON array own. No reading that uses it is later than until.
CREATE TABLE ldv_shapes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL,
  fixed TEXT NOT NULL, varying TEXT NOT NULL, until INTEGER NOT NULL,
  UNIQUE (source, fixed, varying));

-- Readings arrive in ldv_recent, where a commit touches few pages, and move in bulk to
-- ldv_history, where a source's lie together.
CREATE TABLE ldv_recent (
  source INTEGER NOT NULL, time INTEGER NOT NULL, version INTEGER NOT NULL,
  seq INTEGER, value REAL, shape INTEGER NOT NULL, own TEXT);
CREATE TABLE ldv_history (
  source INTEGER NOT NULL, time INTEGER NOT NULL, version INTEGER NOT NULL,
  seq INTEGER, value REAL, shape INTEGER NOT NULL, own TEXT,
  PRIMARY KEY (source, time, version)) WITHOUT ROWID;
CREATE VIEW ldv_readings AS SELECT * FROM ldv_history UNION ALL SELECT * FROM ldv_recent;
)"};

// Each is followed by the dataset's id.
constexpr const char* kUpsertView = R"(
SELECT key AS source, json_extract(record, '$.time') AS time,
       json_extract(record, '$.seq') AS seq, json_extract(record, '$.value') AS value,
       json_remove(record, '$.source', '$.time', '$.seq', '$.value') AS attributes
FROM ldv_records WHERE dataset = )";
constexpr const char* kAppendView = R"(
SELECT s.name AS source, r.time / 1e6 AS time, r.seq AS seq, r.value AS value,
       json_patch(h.fixed, (SELECT json_group_object(
         n.value, json_extract(r.own, '$[' || n.key || ']')) FROM json_each(h.varying) n))
       AS attributes
FROM ldv_sources s JOIN ldv_readings r ON r.source = s.id JOIN ldv_shapes h ON h.id = r.shape
WHERE s.dataset = )";

std::string_view name_of(Mode mode) { return mode == Mode::kAppend ? "append" : "upsert"; }

std::string quoted_name(std::string_view name) {
  std::string out = "\"";
  for (const char c : name) out.append(c == '"' ? 2 : 1, c);
  return out + '"';
}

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
                subject + "is another program's. Give one that ldvstoresink made, or a new file.");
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

}  // namespace

Database open_database(const std::string& path, Access access) {
  Database database(path, access);
  const std::int64_t version = checked_version(database);
  if (access == Access::kWrite) {
    database.execute(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;"
        "PRAGMA journal_size_limit = 16000000");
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

Dataset declare_dataset(Database& database, const std::string& name, Mode mode) {
  if (name.empty() || name.starts_with("ldv_") || name.starts_with("sqlite_")) {
    throw Error(Error::Kind::kSetting,
                "dataset needs a name, and one that does not start with ldv_ or sqlite_.");
  }
  Transaction transaction(database);
  if (Statement known(database, "SELECT id, mode FROM ldv_datasets WHERE name = ?");
      known.with(name).step()) {
    if (known.text(1) == name_of(mode)) return {known.integer(0), name, mode};
    throw Error(Error::Kind::kSetting, "the dataset \"" + name + "\" in \"" + database.path() +
                                           "\" was made with mode=" + std::string(known.text(1)) +
                                           ". Set that mode, or another dataset.");
  }
  Statement(database, "INSERT INTO ldv_datasets (name, mode) VALUES (?, ?)")
      .with(name, name_of(mode))
      .run();
  const std::int64_t id = database.integer("SELECT last_insert_rowid()");
  database.execute("CREATE VIEW " + quoted_name(name) + " AS " +
                   (mode == Mode::kAppend ? kAppendView : kUpsertView) + std::to_string(id));
  transaction.commit();
  return {id, name, mode};
}

}  // namespace ldv::store
