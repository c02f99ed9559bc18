// A dataset with mode=upsert: a JSON record for each source.
#include "format/json_format.h"
#include "store/table.h"

namespace ldv::store {
namespace {

class Records : public Table {
 public:
  Records(Database& database, std::int64_t dataset)
      : dataset_(dataset),
        upsert_(database,
                "INSERT INTO ldv_records (dataset, key, version, record) VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET version = excluded.version, record = excluded.record"),
        remove_(
            database,
            "DELETE FROM ldv_records WHERE dataset = ? AND json_extract(record, '$.time') < ?") {}

  void write(const Reading& reading, std::int64_t version) override {
    record_.clear();
    format::append_json_reading(record_, reading);
    upsert_.with(dataset_, reading.source, version, record_).run();
  }

  void remove_before(Time time) override { remove_.with(dataset_, to_seconds(time)).run(); }

 private:
  std::int64_t dataset_;
  Statement upsert_;
  Statement remove_;
  std::string record_;
};

}  // namespace

std::unique_ptr<Table> make_records(Database& database, std::int64_t dataset) {
  return std::make_unique<Records>(database, dataset);
}

}  // namespace ldv::store
