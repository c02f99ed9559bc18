#include "channel/catalog.h"

#include <absl/strings/escaping.h>
#include <unistd.h>

#include <array>

#include "format/json/json_document.h"
#include "format/json/json_writer.h"

namespace ldv::channel {
namespace {

using store::Statement;

// In the order of Parameter::Use.
constexpr std::array<std::string_view, 6> kUses = {"any",      "text",      "number",
                                                   "latitude", "longitude", "distance"};

template <typename Pairs>
std::string json_object(const Pairs& pairs) {
  format::Json json = format::Json::object();
  for (const auto& [name, value] : pairs) json.add(name, value);
  return json.text();
}

Options read_options(std::string_view json) {
  Options options;
  for (const format::Node& node : format::read_json(json).children) options[node.name] = node.text;
  return options;
}

std::vector<Parameter> read_parameters(std::string_view json) {
  std::vector<Parameter> parameters;
  for (const format::Node& node : format::read_json(json).children) {
    const auto use = std::ranges::find(kUses, node.text) - kUses.begin();
    parameters.push_back({node.name, static_cast<Parameter::Use>(use % kUses.size())});
  }
  return parameters;
}

void remove(store::Database& database, std::initializer_list<std::string> rows, std::int64_t id) {
  for (const std::string& some : rows) Statement(database, "DELETE FROM " + some).with(id).run();
}

}  // namespace

store::Database open_durably(const std::string& path) {
  store::Database database = store::open_database(path, store::Access::kWrite);
  database.execute("PRAGMA synchronous = FULL");
  return database;
}

std::vector<Feed> list_feeds(store::Database& database) {
  std::vector<Feed> feeds;
  for (Statement row(database, "SELECT id, name, options, dataset, started FROM ldv_feeds");
       row.step();) {
    feeds.push_back({row.integer(0), std::string(row.text(1)), read_options(row.text(2)),
                     std::string(row.text(3)), row.integer(4) != 0});
  }
  return feeds;
}

std::vector<Broker> list_brokers(store::Database& database) {
  std::vector<Broker> brokers;
  for (Statement row(database, "SELECT id, name, uri, options FROM ldv_brokers"); row.step();) {
    brokers.push_back({row.integer(0), std::string(row.text(1)), std::string(row.text(2)),
                       read_options(row.text(3))});
  }
  return brokers;
}

std::vector<Channel> list_channels(store::Database& database) {
  std::vector<Channel> channels;
  Statement row(
      database,
      "SELECT id, name, continuous, push, parameters, period, description, body, last_run "
      "FROM ldv_channels");
  while (row.step()) {
    channels.push_back({row.integer(0), std::string(row.text(1)), row.integer(2) != 0,
                        row.integer(3) != 0, read_parameters(row.text(4)), row.integer(5),
                        std::string(row.text(6)), std::string(row.text(7)),
                        row.is_null(8) ? kNoTime : row.integer(8)});
  }
  return channels;
}

void add_feed(store::Database& database, const Feed& feed) {
  Statement(database, "INSERT INTO ldv_feeds (name, options) VALUES (?, ?)")
      .with(feed.name, json_object(feed.options))
      .run();
}

void save_broker(store::Database& database, const Broker& broker) {
  Statement(database,
            "INSERT INTO ldv_brokers (name, uri, options) VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET uri = ?2, options = ?3")
      .with(broker.name, broker.uri, json_object(broker.options))
      .run();
}

void add_channel(store::Database& database, const Channel& channel,
                 const std::vector<store::Dataset>& datasets) {
  std::vector<std::pair<std::string_view, std::string_view>> parameters;
  parameters.reserve(channel.parameters.size());
  for (const Parameter& parameter : channel.parameters) {
    parameters.emplace_back(parameter.name, kUses.at(static_cast<std::size_t>(parameter.use)));
  }
  const auto id =
      Statement(
          database,
          "INSERT INTO ldv_channels (name, continuous, push, parameters, period, description, "
          "body) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id")
          .with(channel.name, std::int64_t{channel.continuous}, std::int64_t{channel.push},
                json_object(parameters), channel.period, channel.description, channel.body)
          .run();
  Statement mark(database,
                 "INSERT INTO ldv_marks SELECT ?, id, version FROM ldv_datasets WHERE id = ?");
  for (const store::Dataset& dataset : datasets) mark.with(id, dataset.id).run();
}

void drop_broker(store::Database& database, const Broker& broker) {
  const std::string of_addresses =
      " WHERE address IN (SELECT id FROM ldv_addresses WHERE broker = ?)";
  remove(database,
         {"ldv_requests" + of_addresses, "ldv_sign_ins" + of_addresses,
          "ldv_notices" + of_addresses, "ldv_mails WHERE broker = ?",
          "ldv_addresses WHERE broker = ?", "ldv_subscriptions WHERE broker = ?",
          "ldv_outbox WHERE broker = ?", "ldv_brokers WHERE id = ?"},
         broker.id);
}

void drop_channel(store::Database& database, const Channel& channel) {
  remove(database,
         {"ldv_subscriptions WHERE channel = ?", "ldv_marks WHERE channel = ?",
          "ldv_results WHERE channel = ?", "ldv_channels WHERE id = ?"},
         channel.id);
}

std::string random_token() {
  std::array<char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw Error(Error::Kind::kRead, "the system gives no random numbers.");
  }
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

}  // namespace ldv::channel
