// The tables of a SELECT: which of them an expression needs, and which are a subscriber's own.
#pragma once

#include <bitset>
#include <span>
#include <string>
#include <vector>

#include "channel/language/select.h"
#include "store/schema.h"

namespace ldv::channel {

bool has_parameter(TokenSpan expression);

// It knows no rules for names. It asks SQLite whether an expression is valid without a table.
class Scope {
 public:
  static constexpr std::size_t kMostTables = 16;
  using Tables = std::bitset<kMostTables>;

  Scope(store::Database& database, const Select& select, std::span<const store::Dataset> datasets);

  Tables all() const { return (1U << select_.tables.size()) - 1; }
  // Those in which parameters pick a few rows, such as the subscriber's place by its id.
  Tables own() const { return own_; }
  bool has_only_datasets() const { return only_datasets_; }

  // " FROM a, b", or nothing.
  std::string from(Tables tables) const;
  bool needs_only(TokenSpan expression, Tables tables) const;
  // All of them if it needs something else too, such as a result column.
  Tables tables_of(TokenSpan expression) const;

 private:
  // A table's column equals a value.
  struct Equality {
    std::size_t table = 0;
    std::string column;
    Tables needs;  // The value does.
    bool has_parameter = false;
  };

  void add_equality(TokenSpan column, TokenSpan value);
  bool is_picked(std::size_t table, std::span<const std::string> key) const;
  bool stands_apart(std::size_t table) const;

  store::Database& database_;
  const Select& select_;
  std::vector<Equality> equalities_;
  Tables own_;
  bool only_datasets_ = true;
};

}  // namespace ldv::channel
