// The statements of `ldv sql`, and their parser. What is SQLite's own is only cut into tokens.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "channel/definitions.h"
#include "channel/language/tokens.h"
#include "store/record_type.h"

namespace ldv::channel {

struct CreateType {
  store::RecordType type;
};
struct CreateDataset {
  std::string name;
  std::string type;
  std::vector<std::string> key;
  bool active = false;
};
struct CreateFeed {
  std::string name;
  Options options;
};
struct ConnectFeed {
  std::string feed;
  std::string dataset;
  bool connect = true;
};
struct StartFeed {
  std::string feed;
  bool start = true;
};
struct CreateBroker {
  Broker broker;
  bool replaces = false;
};
struct CreateChannel {
  Channel channel;
  Tokens body;
};
struct Subscribe {
  std::string channel;
  Arguments arguments;
  std::string broker;
  std::string address;
};
struct Unsubscribe {
  std::string subscription;
  std::string channel;  // Optional.
};
struct Drop {
  Thing thing = Thing::kType;
  std::string name;
};
// INSERT or UPSERT of JSON records.
struct Store {
  std::string dataset;
  bool replaces = false;
  std::vector<format::Node> records;
};
struct Sql {
  Tokens tokens;
};
struct Nothing {};

struct ParsedStatement {
  std::variant<Nothing, CreateType, CreateDataset, CreateFeed, ConnectFeed, StartFeed, CreateBroker,
               CreateChannel, Subscribe, Unsubscribe, Drop, Store, Sql>
      action;
  int line = 0;
  bool conditional = false;  // It has IF EXISTS or IF NOT EXISTS.
};

// Reads up to a semicolon or the end. Throws a LineError, or Unfinished.
ParsedStatement parse_statement(Lexer& lexer);

}  // namespace ldv::channel
