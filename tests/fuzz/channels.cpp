// The statements of `ldv sql`, the planning of a channel's query, and e-mail to a broker.
#include <unistd.h>

#include <filesystem>

#include "channel/catalog.h"
#include "channel/language/uses.h"
#include "channel/mail/commands.h"
#include "channel/query/functions.h"
#include "channel/query/plan.h"
#include "channel/session.h"
#include "tests/fuzz/fuzzer.h"

namespace ldv::fuzz {
namespace {

constexpr const char* kDeclarations = R"(
  CREATE TYPE Report AS OPEN {source: string, value: double, email: string?};
  CREATE TYPE Camera AS CLOSED {id: string, name: string?, lat: double, lon: double};
  CREATE ACTIVE DATASET Reports(Report) PRIMARY KEY source;
  CREATE DATASET Cameras(Camera) PRIMARY KEY id;
  CREATE BROKER Mail AT "smtp://127.0.0.1:1" WITH {
    "from": "us@example.org", "inbox": "imap://127.0.0.1:1", "datasets": "Reports"};
  CREATE CHANNEL Near(here, there, km) PERIOD duration("PT1S") {
    SELECT id FROM Cameras
    WHERE spatial_distance(create_point(lat, lon), create_point(here, there)) < km };
)";

// The files are gone by the time that it is used.
store::Database declared_database() {
  const auto folder =
      std::filesystem::temp_directory_path() / ("ldv-fuzz-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  channel::Session(folder / "db", {.row = [](std::string_view) {}}).read(kDeclarations, true, 0);
  store::Database database(folder / "db", store::Access::kWrite);
  channel::add_functions(database);
  channel::list_brokers(database);
  std::filesystem::remove_all(folder);
  return database;
}

// None is run: SQL may take as long as its writer likes.
void plan_statements(store::Database& database, std::string_view input) {
  for (channel::Lexer lexer(input, 1, true); !lexer.rest().empty();) {
    channel::ParsedStatement statement = channel::parse_statement(lexer);
    auto* made = std::get_if<channel::CreateChannel>(&statement.action);
    if (made == nullptr) continue;
    const channel::Body body(database, made->body, made->channel.parameters,
                             made->channel.continuous, [](const std::string&) {});
    channel::find_uses(body.query(), {}, made->channel.parameters);
    channel::make_plan(database, body);
    channel::form::read_relations(made->channel, channel::form::list_tables(database, {}));
  }
}

}  // namespace

void take(std::string_view input) {
  static store::Database database = declared_database();
  static channel::mail::MailingList desk(database, channel::list_brokers(database).at(0));
  const store::Transaction undone(database);
  attempt([&] { plan_statements(database, input); });
  channel::mail::obey(desk, input, 0);
}

}  // namespace ldv::fuzz
