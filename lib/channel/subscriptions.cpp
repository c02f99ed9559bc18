#include "channel/subscriptions.h"

#include <sqlite3.h>

#include "format/json/json_document.h"

namespace ldv::channel {
namespace {

// In SQL 5 / 2 is not 5.0 / 2, but as a place or a distance the two are the same.
void respell(store::Cell& argument, Parameter::Use use) {
  using enum Parameter::Use;
  constexpr double kLargest = 1e9;
  const auto* number = std::get_if<double>(&argument);
  if (number != nullptr && (use == kLatitude || use == kLongitude || use == kDistance) &&
      std::abs(*number) < kLargest && *number == std::trunc(*number)) {
    argument = static_cast<std::int64_t>(*number);
  }
}

// The quick way, for numbers and text without commas or escapes.
bool read_plain_arguments(std::string_view list, Arguments& arguments) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (item.size() >= 2 && item[0] == '"' && item.find_first_of("\"\\", 1) == item.size() - 1 &&
        item.back() == '"') {
      arguments.emplace_back(std::string(item.substr(1, item.size() - 2)));
    } else if (auto number = store::read_number_cell(item)) {
      arguments.push_back(std::move(*number));
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string write_arguments(const Arguments& arguments) {
  std::string json;
  for (const store::Cell& argument : arguments) store::append_json_cell(json += ',', argument);
  return '[' + json.erase(0, 1) + ']';
}

void read_arguments(std::string_view json, Arguments& arguments) {
  arguments.clear();
  if (json.size() >= 2 && read_plain_arguments(json.substr(1, json.size() - 2), arguments)) return;
  arguments.clear();
  for (const format::Node& node : format::read_json(json).children) {
    arguments.push_back(store::cell_of({"", node.text, node.kind}));
  }
}

std::string signature_of(const Channel& channel) {
  std::string names;
  for (const Parameter& parameter : channel.parameters) {
    names += (names.empty() ? "" : ", ") + parameter.name;
  }
  return channel.name + '(' + names + ')';
}

SubscriptionWriter::SubscriptionWriter(store::Database& database)
    : database_(database),
      insert_(database,
              "INSERT INTO ldv_subscriptions (channel, arguments, broker, address) "
              "VALUES (?, ?, ?, ?)") {}

std::int64_t SubscriptionWriter::add(const Channel& channel, Arguments arguments,
                                     std::int64_t broker, std::optional<std::int64_t> address) {
  if (arguments.size() != channel.parameters.size()) {
    throw Error(Error::Kind::kInput,
                signature_of(channel) + " takes " + std::to_string(channel.parameters.size()) +
                    (channel.parameters.size() == 1 ? " argument" : " arguments") + ", not " +
                    std::to_string(arguments.size()) + ".");
  }
  for (std::size_t i = 0; i < arguments.size(); ++i)
    respell(arguments[i], channel.parameters[i].use);
  insert_.with(channel.id, write_arguments(arguments), broker, address).run();
  return sqlite3_last_insert_rowid(database_.handle());
}

}  // namespace ldv::channel
