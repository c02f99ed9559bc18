#include "tests/lib/channel/workbench.h"

#include <utility>

#include "channel/declarations.h"
#include "tests/support/test.h"

namespace ldv::channel {

Workbench::Workbench(const std::string& name)
    : path(test::scratch_folder() / name),
      session_(path,
               {.row = [this](std::string_view row) { rows_.append(" ").append(row); },
                .warn = [this](const std::string& message) { warnings.push_back(message); }}) {}

std::string Workbench::sql(const std::string& statements) {
  rows_.clear();
  session_.read(statements, true, now);
  return rows_.erase(0, 1);
}

std::string Workbench::subscribe(const std::string& call) {
  const std::string row = sql("SUBSCRIBE TO " + call + " ON B");
  const std::size_t first = row.find(":\"") + 2;
  return row.substr(first, row.rfind('"') - first);
}

std::unique_ptr<Runner> Workbench::make_runner(const std::string& channel, Time time_limit) {
  store::Database database(path, store::Access::kRead);
  return std::make_unique<Runner>(
      path, require_named(database, Thing::kChannel, list_channels(database), channel), time_limit);
}

RunReport Workbench::run(const std::string& channel) {
  std::unique_ptr<Runner>& runner = runners_[channel];
  if (!runner) runner = make_runner(channel);
  return runner->run(now);
}

Workbench::Results Workbench::take_results() {
  store::Database database(path, store::Access::kWrite);
  store::Transaction transaction(database);
  Results results;
  store::Statement row(
      database,
      "SELECT s.value, r.value FROM ldv_outbox o, json_each(body, '$.deliveries') d, "
      "json_each(d.value, '$.subscriptions') s, json_each(d.value, '$.results') r "
      "ORDER BY o.id, d.key, s.key, r.key");
  while (row.step()) results[std::string(row.text(0))].emplace_back(row.text(1));
  database.execute("DELETE FROM ldv_outbox");
  transaction.commit();
  return results;
}

}  // namespace ldv::channel
