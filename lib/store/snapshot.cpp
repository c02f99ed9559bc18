#include "store/snapshot.h"

#include "format/time/local_time.h"

namespace ldv::store {
namespace {

Dataset choose_dataset(Database& database, const std::string& name) {
  std::vector<Dataset> datasets = list_datasets(database);
  std::erase_if(datasets, [](const Dataset& dataset) { return dataset.mode != Mode::kAppend; });
  if (name.empty() && datasets.size() == 1) return datasets[0];
  std::string names;
  for (const Dataset& dataset : datasets) {
    if (dataset.name == (name.empty() ? "readings" : name)) return dataset;
    names += (names.empty() ? "" : ", ") + dataset.name;
  }
  throw Error(Error::Kind::kNotFound,
              "\"" + database.path() + "\" holds " +
                  (names.empty() ? "no history. Write it with ldvstoresink mode=append."
                                 : "the history of " + names + ". Choose one with --dataset."));
}

}  // namespace

// In ASCII, 0 follows the slash.
std::string Selection::covers(const std::string& column) {
  return "(?2 = '' OR " + column + " = ?2 OR " + column + " > ?2 || '/' AND " + column +
         " < ?2 || '0')";
}

std::string Selection::source_ids() {
  return "SELECT id FROM ldv_sources WHERE dataset = ?1 AND " + covers("name");
}

void Selection::read_span(const std::string& prefix, const std::string& since_text,
                          const std::string& until_text, const format::TimeReader& zone, Time now) {
  if (!since_text.empty()) since = format::read_moment(prefix + "since", since_text, zone, now);
  if (!until_text.empty()) until = format::read_moment(prefix + "until", until_text, zone, now);
  if (until > since) return;
  throw Error(Error::Kind::kSetting,
              until < since ? prefix + "until is before " + prefix + "since."
                            : prefix + "until is the same as " + prefix +
                                  "since, and is left out. For one day, give the next.");
}

Snapshot::Snapshot(const std::string& path, const std::string& name)
    : database(open_database(path, Access::kRead)),
      transaction(database),
      dataset(choose_dataset(database, name)),
      has_jams_and_quarters(database.integer("PRAGMA user_version") >= 4) {}

}  // namespace ldv::store
