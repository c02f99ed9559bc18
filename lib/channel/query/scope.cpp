#include "channel/query/scope.h"

#include <algorithm>

#include "channel/query/resolve.h"
#include "store/names.h"
#include "store/records.h"

namespace ldv::channel {

bool has_parameter(TokenSpan expression) {
  return std::ranges::count(expression, Token::Kind::kParameter, &Token::kind) > 0;
}

Scope::Scope(store::Database& database, const Select& select,
             std::span<const store::Dataset> datasets)
    : database_(database), select_(select) {
  std::vector<std::vector<std::string>> keys;
  for (const Select::Table& table : select.tables) {
    const auto dataset = std::ranges::find_if(
        datasets, [&](const store::Dataset& known) { return table.name->names(known.name); });
    const bool keyed = dataset != datasets.end() && dataset->mode == store::Mode::kUpsert;
    keys.push_back(keyed ? store::layout_of(database, *dataset).key : std::vector<std::string>());
    only_datasets_ &= dataset != datasets.end() || table.name->text.starts_with("ldv_new_");
  }
  for (const TokenSpan condition : select.conditions) {
    const auto comparison = read_comparison(condition);
    if (!comparison || !comparison->equal) continue;
    add_equality(comparison->left, comparison->right);
    add_equality(comparison->right, comparison->left);
  }
  // One table's row may pick that of another.
  for (std::size_t round = 0; round < keys.size(); ++round) {
    for (std::size_t i = 0; i < keys.size(); ++i) own_[i] = own_[i] || is_picked(i, keys[i]);
  }
  for (std::size_t i = keys.size(); i-- > 0;) {
    if (own_.count() + 1 < keys.size() && stands_apart(i)) own_.set(i);
  }
}

std::string Scope::from(Tables tables) const {
  std::string sql;
  for (std::size_t i = 0; i < select_.tables.size(); ++i) {
    if (!tables[i]) continue;
    sql += (sql.empty() ? " FROM " : ", ") + select_.tables[i].name->text + " AS " +
           select_.tables[i].alias->text;
  }
  return sql;
}

bool Scope::needs_only(TokenSpan expression, Tables tables) const {
  return is_valid(database_, "SELECT 1" + from(tables) + " WHERE " + render(expression));
}

Scope::Tables Scope::tables_of(TokenSpan expression) const {
  Tables tables;
  for (std::size_t i = 0; i < select_.tables.size(); ++i) {
    tables[i] = !needs_only(expression, all().reset(i));
  }
  return tables;
}

void Scope::add_equality(TokenSpan column, TokenSpan value) {
  const bool is_column = column.size() == 1 || (column.size() == 3 && column[1].is("."));
  const Tables tables = tables_of(column);
  if (tables.count() != 1) return;
  std::size_t table = 0;
  while (!tables[table]) ++table;
  equalities_.push_back(
      {table, is_column ? column.back().name() : "", tables_of(value), has_parameter(value)});
}

bool Scope::is_picked(std::size_t table, std::span<const std::string> key) const {
  const auto is_given = [&](const std::string& column) {
    return std::ranges::any_of(equalities_, [&](const Equality& equality) {
      return equality.table == table && store::same_name(equality.column, column) &&
             (equality.needs & ~own_).none();
    });
  };
  return !key.empty() && std::ranges::all_of(key, is_given);
}

// A parameter picks its rows, and sharing it would pair each with every row of the others.
bool Scope::stands_apart(std::size_t table) const {
  bool picked = false;
  for (const Equality& equality : equalities_) {
    if (equality.table != table) continue;
    if (equality.needs.any()) return false;
    picked |= equality.has_parameter;
  }
  return picked;
}

}  // namespace ldv::channel
