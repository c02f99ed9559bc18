#include "store/database.h"

#include <sqlite3.h>

#include <cerrno>
#include <filesystem>

#include "core/error.h"

namespace ldv::store {
namespace {

constexpr Time kDefaultPatience = 30 * kSecond;

const char* way_out(int code) {
  switch (code) {
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      return " Check that its folder exists and that this user may write there.";
    case SQLITE_NOTADB:
      return " Give a file that ldvstoresink or ldv sql made, or a new one.";
    case SQLITE_BUSY:
      return " Another program has a transaction open on it.";
    case SQLITE_FULL:
      return " Free some space, or set a shorter retention.";
    default:
      return "";
  }
}

}  // namespace

DatabaseError::DatabaseError(Kind kind, const std::string& message, sqlite3* handle,
                             SourceLocation where)
    : Error(kind, message, where),
      code_(sqlite3_errcode(handle)),
      system_code_(sqlite3_system_errno(handle)),
      offset_(sqlite3_error_offset(handle)),
      cause_(sqlite3_errmsg(handle)) {}

bool DatabaseError::is_in_statement() const {
  return code_ == SQLITE_ERROR || code_ == SQLITE_CONSTRAINT || code_ == SQLITE_MISMATCH ||
         code_ == SQLITE_TOOBIG || code_ == SQLITE_RANGE;
}

bool DatabaseError::may_pass() const {
  return code_ == SQLITE_FULL || code_ == SQLITE_IOERR || code_ == SQLITE_BUSY ||
         system_code_ == ENOSPC || system_code_ == EDQUOT;
}

Database::Database(std::string path, Access access) : path_(std::move(path)), access_(access) {
  if (std::error_code error;
      access == Access::kRead && !std::filesystem::exists(path_, error) && !error) {
    throw Error(Error::Kind::kNotFound, "the database \"" + path_ + "\" does not exist.");
  }
  const int mode =
      access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  // An absolute path is never taken for a URI or for ":memory:".
  const auto file = std::filesystem::absolute(path_);
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &handle, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) fail();
  set_patience(kDefaultPatience);
}

void Database::execute(const std::string& statements) {
  if (sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    fail();
}

std::int64_t Database::integer(const std::string& query) {
  return Statement(*this, query).run().value_or(0);
}

std::int64_t Database::changes() const { return sqlite3_changes64(handle_.get()); }

void Database::set_patience(Time time) {
  sqlite3_busy_timeout(handle_.get(), static_cast<int>(time / 1000));
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }

void Database::fail() const {
  const bool reading = access_ == Access::kRead;
  throw DatabaseError(reading ? Error::Kind::kRead : Error::Kind::kWrite,
                      std::string(reading ? "cannot read" : "cannot write") + " the database \"" +
                          path_ + "\": " + sqlite3_errmsg(handle_.get()) + "." +
                          way_out(sqlite3_errcode(handle_.get())),
                      handle_.get());
}

Statement::Statement(Database& database, const std::string& text) : database_(database) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(database.handle_.get(), text.c_str(), -1, &handle, nullptr) != SQLITE_OK) {
    database.fail();
  }
  handle_.reset(handle);
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    reset();  // Or one that found the file locked would count as running.
    database_.fail();
  }
  return status == SQLITE_ROW;
}

std::optional<std::int64_t> Statement::run() {
  std::optional<std::int64_t> first;
  while (step()) first = first.value_or(integer(0));
  return first;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

double Statement::number(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string_view Statement::text(int column) const {
  const auto* first = reinterpret_cast<const char*>(sqlite3_column_text(handle_.get(), column));
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

std::string_view Statement::bytes(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Cell Statement::cell(int column) const {
  switch (sqlite3_column_type(handle_.get(), column)) {
    case SQLITE_NULL:
      return Null();
    case SQLITE_INTEGER:
      return integer(column);
    case SQLITE_FLOAT:
      return number(column);
    default:
      return std::string(text(column));
  }
}

void Statement::reset() { sqlite3_reset(handle_.get()); }

void Statement::bind(int index, std::int64_t value) {
  sqlite3_bind_int64(handle_.get(), index, value);
}

void Statement::bind(int index, double value) { sqlite3_bind_double(handle_.get(), index, value); }

void Statement::bind(int index, std::string_view value) {
  sqlite3_bind_text64(handle_.get(), index, value.empty() ? "" : value.data(), value.size(),
                      SQLITE_STATIC, SQLITE_UTF8);
}

void Statement::bind_bytes(int index, std::string_view bytes) {
  sqlite3_bind_blob64(handle_.get(), index, bytes.data(), bytes.size(), SQLITE_STATIC);
}

void Statement::bind_null(int index) { sqlite3_bind_null(handle_.get(), index); }

void Statement::bind_cell(int index, const Cell& cell) {
  if (const auto* number = std::get_if<double>(&cell)) return bind(index, *number);
  if (const auto* whole = std::get_if<std::int64_t>(&cell)) return bind(index, *whole);
  if (const auto* text = std::get_if<std::string>(&cell)) return bind(index, *text);
  if (const auto* flag = std::get_if<bool>(&cell)) return bind(index, std::int64_t{*flag});
  bind_null(index);
}

Transaction::Transaction(Database& database)
    : database_(database), nested_(database.in_transaction()) {
  const char* begin = database.access_ == Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN";
  database.execute(nested_ ? "SAVEPOINT ldv" : begin);
}

Transaction::~Transaction() {
  if (committed_ || !database_.in_transaction()) return;
  sqlite3_exec(database_.handle(), nested_ ? "ROLLBACK TO ldv; RELEASE ldv" : "ROLLBACK", nullptr,
               nullptr, nullptr);
}

void Transaction::commit() {
  database_.execute(nested_ ? "RELEASE ldv" : "COMMIT");
  committed_ = true;
}

}  // namespace ldv::store
