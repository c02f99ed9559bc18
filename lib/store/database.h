// A connection to an SQLite file, its statements and its transactions. Failures are ldv::Error.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/handle.h"
#include "core/time.h"
#include "store/cell.h"

namespace ldv::store {

enum class Access { kRead, kWrite };

// Keeps what SQLite said, for callers that run a user's own SQL.
class DatabaseError : public Error {
 public:
  DatabaseError(Kind kind, const std::string& message, sqlite3* handle,
                SourceLocation where = SourceLocation::current());

  // True if the statement is at fault, and not the file or the machine.
  bool is_in_statement() const;
  // True if the disk is full or failing, or another program holds the file.
  bool may_pass() const;
  const std::string& cause() const { return cause_; }
  // In the statement's text, or -1.
  int offset() const { return offset_; }

 private:
  int code_;
  int system_code_;
  int offset_;
  std::string cause_;
};

// For one thread at a time.
class Database {
 public:
  // To write, the file is made if it is missing.
  Database(std::string path, Access access);

  const std::string& path() const { return path_; }
  void execute(const std::string& statements);
  // The first column of the first row of a query.
  std::int64_t integer(const std::string& query);
  // Of rows, by the last statement.
  std::int64_t changes() const;
  // How long to wait for another writer.
  void set_patience(Time time);
  bool in_transaction() const;
  sqlite3* handle() const { return handle_.get(); }

 private:
  friend class Statement;
  friend class Transaction;

  [[noreturn]] void fail() const;

  std::string path_;
  Access access_;
  Handle<sqlite3, sqlite3_close_v2> handle_;
};

class Statement {
 public:
  Statement(Database& database, const std::string& text);

  // Starts afresh with these parameters. Text is not copied, and must outlast the last step().
  template <typename... Values>
  Statement& with(const Values&... values) {
    reset();
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  // False when there are no more rows.
  bool step();
  // Steps to the end. Returns the first column of the first row, if there is one.
  std::optional<std::int64_t> run();

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double number(int column) const;
  // Valid until the next step.
  std::string_view text(int column) const;
  std::string_view bytes(int column) const;
  Cell cell(int column) const;
  sqlite3_stmt* handle() const { return handle_.get(); }

  // A statement that has not reached its end holds a snapshot until then.
  void reset();
  void bind(int index, std::int64_t value);
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  template <typename T>
  void bind(int index, const std::optional<T>& value) {
    value ? bind(index, *value) : bind_null(index);
  }
  void bind_bytes(int index, std::string_view bytes);
  void bind_null(int index);
  void bind_cell(int index, const Cell& cell);

 private:
  Database& database_;
  Handle<sqlite3_stmt, sqlite3_finalize> handle_;
};

// Rolls back unless it is committed. On a database that is open for writing it takes the lock at
// once. Within another transaction it is a savepoint.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool nested_;
  bool committed_ = false;
};

}  // namespace ldv::store
