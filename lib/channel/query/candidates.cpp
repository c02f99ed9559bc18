#include "channel/query/candidates.h"

#include <sqlite3.h>

#include <new>

namespace ldv::channel {
namespace {

using Numbers = std::vector<std::uint32_t>;

struct Table : sqlite3_vtab {
  const Numbers* numbers = nullptr;
};

struct Cursor : sqlite3_vtab_cursor {
  const Numbers* numbers = nullptr;
  std::size_t at = 0;
};

Cursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

constexpr sqlite3_module kModule = {
    .xConnect =
        [](sqlite3* connection, void* numbers, int, const char* const*, sqlite3_vtab** table,
           char**) {
          const int status =
              sqlite3_declare_vtab(connection, "CREATE TABLE x (ldv_number INTEGER HIDDEN)");
          if (status != SQLITE_OK) return status;
          *table = new (std::nothrow) Table{{}, static_cast<const Numbers*>(numbers)};
          return *table == nullptr ? SQLITE_NOMEM : SQLITE_OK;
        },
    .xBestIndex =
        [](sqlite3_vtab*, sqlite3_index_info* index) {
          index->estimatedCost = 4;  // So that it is read before the tables that it numbers.
          index->estimatedRows = 4;
          return SQLITE_OK;
        },
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<Table*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
          *cursor = new (std::nothrow) Cursor{{}, static_cast<Table*>(table)->numbers};
          return *cursor == nullptr ? SQLITE_NOMEM : SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &cursor_of(cursor);
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
          cursor_of(cursor).at = 0;
          return SQLITE_OK;
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          ++cursor_of(cursor).at;
          return SQLITE_OK;
        },
    .xEof =
        [](sqlite3_vtab_cursor* cursor) {
          return cursor_of(cursor).at < cursor_of(cursor).numbers->size() ? 0 : 1;
        },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int) {
          sqlite3_result_int64(context, (*cursor_of(cursor).numbers)[cursor_of(cursor).at]);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
          *rowid = static_cast<sqlite3_int64>(cursor_of(cursor).at);
          return SQLITE_OK;
        },
};

}  // namespace

void add_number_table(store::Database& database, const char* name, const Numbers& numbers) {
  sqlite3_create_module(database.handle(), name, &kModule, const_cast<Numbers*>(&numbers));
}

}  // namespace ldv::channel
