// Runs the statements of `ldv sql`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "channel/language/statements.h"
#include "channel/query/resolve.h"
#include "channel/subscriptions.h"

namespace ldv::channel {

class Session {
 public:
  struct Output {
    // A JSON object. What a statement changed is committed before its rows come, unless the user
    // has written BEGIN.
    std::function<void(std::string_view row)> row;
    std::function<void()> end_of_rows = [] {};
    Warn warn = [](const std::string&) {};
  };

  Session(const std::string& path, Output output);

  // Runs the statements that `text` completes. With `last` the text ends, and lines count from 1
  // again. After an error, the statements before it stand and the text after it is forgotten.
  void read(std::string_view text, bool last, Time now);
  // The size of the statement that is not yet complete.
  std::size_t unfinished() const { return text_.size(); }
  bool is_within_statement() const {
    return text_.find_first_not_of(" \t\r\n") != std::string::npos;
  }
  // Throws if a BEGIN has had no COMMIT.
  void finish();

 private:
  // Statements that only add or remove rows share a transaction, for as long as they follow each
  // other in one piece of text.
  struct Batch {
    explicit Batch(store::Database& database);

    store::Transaction transaction;
    std::vector<Channel> channels;
    std::vector<Broker> brokers;
    SubscriptionWriter subscriptions;
    std::vector<std::int64_t> ids;
  };

  void run(const ParsedStatement& statement);
  void run(const Subscribe& statement);
  void run(const Unsubscribe& statement);
  void run(const Store& statement);
  void run(const Sql& statement);
  Batch& batch();
  void end_batch();

  store::Database database_;
  Output output_;
  std::string text_;
  int line_ = 1;
  Time now_ = 0;
  std::optional<Batch> batch_;
};

}  // namespace ldv::channel
