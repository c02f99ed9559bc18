#include "channel/query/plan.h"

#include <sqlite3.h>

#include <algorithm>

#include "channel/language/dialect.h"
#include "channel/language/select.h"
#include "channel/query/scope.h"
#include "store/names.h"

namespace ldv::channel {
namespace {

void add_item(std::string& list, std::string_view separator, const std::string& item) {
  list.append(list.empty() ? "" : separator).append(item);
}

std::string enclosed(TokenSpan expression) { return '(' + render(expression) + ')'; }

// An empty list of conditions is true.
void add_condition(std::string& where, const std::string& condition) {
  add_item(where, " AND ", condition);
}

std::string where_clause(const std::string& where) {
  return where.empty() ? "" : " WHERE " + where;
}

class Planner {
 public:
  Planner(store::Database& database, const Select& select, const Scope& scope)
      : database_(database), select_(select), scope_(scope), shared_(scope.all() & ~scope.own()) {}

  Plan plan() {
    plan_.aggregates = aggregates();
    copy_tables();
    for (const TokenSpan condition : select_.conditions) place(condition);
    choose_search();

    const std::string number = std::string(kCandidatesTable) + ".ldv_number";
    plan_.rest = "SELECT " + render(select_.results) + " FROM " + rest_from_ + ", " +
                 kCandidatesTable + " " + render(select_.other_tables) + " WHERE " +
                 same_row_as(number) + (rest_where_.empty() ? "" : " AND " + rest_where_) + " " +
                 render(select_.ending);
    plan_.shared = "SELECT " + shared_columns_ + scope_.from(shared_) + where_clause(shared_where_);
    if (!plan_.keys.empty()) {
      plan_.matching = "SELECT " + first_number_ + " FROM " + copies_from_ + " WHERE " +
                       same_row_as(first_number_) + " AND " + matching_where_;
    }
    return plan_;
  }

 private:
  // A distance from a shared row to a subscriber.
  struct Distance {
    std::string row;  // Latitude, longitude.
    std::string subscriber;

    bool operator==(const Distance&) const = default;
  };

  bool aggregates() const {
    store::Statement is_aggregate(
        database_, "SELECT 1 FROM pragma_function_list WHERE type <> 's' AND name = lower(?)");
    for (const TokenSpan part : {select_.results, select_.ending}) {
      for (std::size_t i = 0; i + 1 < part.size(); ++i) {
        if (part[i + 1].is("(") && is_aggregate.with(part[i].name()).run()) return true;
      }
    }
    return false;
  }

  static std::string copy_name(std::size_t table) { return "ldv_shared_" + std::to_string(table); }

  // A copy has the columns and types of its table, so that the query means the same over it.
  void copy_tables() {
    for (std::size_t i = 0; i < select_.tables.size(); ++i) {
      const std::string& name = select_.tables[i].name->text;
      const std::string& alias = select_.tables[i].alias->text;
      add_item(rest_from_, ", ", (shared_[i] ? copy_name(i) : name) + " AS " + alias);
      if (!shared_[i]) continue;
      const store::Statement all(database_, "SELECT * FROM " + name);
      const int count = sqlite3_column_count(all.handle());
      std::string columns;
      for (int column = 0; column < count; ++column) {
        const char* type = sqlite3_column_decltype(all.handle(), column);
        add_item(columns, ", ", store::quoted_name(sqlite3_column_name(all.handle(), column)));
        columns.append(" ").append(type == nullptr ? "" : type);
      }
      plan_.copies.push_back({copy_name(i), count});
      plan_.creation += "CREATE TEMP TABLE " + copy_name(i) + " (" + columns + ");";
      add_item(shared_columns_, ", ", alias + ".*");
      add_item(copies_from_, ", ", copy_name(i) + " AS " + alias);
      if (first_number_.empty()) first_number_ = alias + "._rowid_";
    }
  }

  std::string same_row_as(const std::string& number) const {
    std::string where;
    for (std::size_t i = 0; i < select_.tables.size(); ++i) {
      if (shared_[i]) add_condition(where, select_.tables[i].alias->text + "._rowid_ = " + number);
    }
    return where;
  }

  bool is_shared(TokenSpan expression) const {
    return !has_parameter(expression) && scope_.needs_only(expression, shared_);
  }
  bool is_own(TokenSpan expression) const { return scope_.needs_only(expression, scope_.own()); }

  void place(TokenSpan condition) {
    if (is_shared(condition)) return add_condition(shared_where_, enclosed(condition));
    const auto comparison = read_comparison(condition);
    if (comparison && comparison->equal &&
        (add_key(comparison->left, comparison->right) ||
         add_key(comparison->right, comparison->left))) {
      return add_condition(matching_where_, enclosed(condition));
    }
    add_condition(rest_where_, enclosed(condition));
    if (is_own(condition)) return add_condition(own_where_, enclosed(condition));
    if (comparison && !comparison->equal && !within_ && is_own(comparison->right)) {
      within_ = distance_in(comparison->left);
      radius_ = render(comparison->right);
    }
  }

  // Rows with one key are those of no other, so that the trees of all keys take little room.
  bool add_key(TokenSpan field, TokenSpan value) {
    const Scope::Tables tables = scope_.tables_of(field);
    if (value.size() != 1 || !has_parameter(value) || !is_shared(field) || tables.count() != 1) {
      return false;
    }
    std::size_t table = 0;
    while (!tables[table]) ++table;
    Tokens bare;
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (token_at(field, i + 1).is(".")) i += 2;
      bare.push_back(token_at(field, i));
    }
    // SQLite has no index on a subquery, or on what changes by itself.
    const bool plain = bare.size() == 1 || bare[0].is_any({"json_extract", "lower", "upper"});
    if (!plain ||
        std::ranges::any_of(bare, [](const Token& token) { return token.is("select"); })) {
      return false;
    }
    plan_.creation += "CREATE INDEX ldv_key_" + std::to_string(plan_.keys.size()) + " ON " +
                      copy_name(table) + " (" + render(bare) + ");";
    plan_.keys.push_back(parameter_index(value[0]));
    return true;
  }

  // The result column that an alias or a position in ORDER BY stands for.
  TokenSpan result_named(TokenSpan term) const {
    if (term.size() != 1) return term;
    const std::vector<TokenSpan> columns = split_at_commas(select_.results);
    bool after_star = false;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const TokenSpan column = columns[i];
      const bool with_as = token_at(column, column.size() - 2).is("as");
      const bool aliased =
          with_as || (token_at(column, column.size() - 2).is(")") && column.back().is_name());
      after_star |= column.back().is("*");
      if ((aliased && column.back().names(term[0].name())) ||
          (!after_star && term[0].text == std::to_string(i + 1))) {
        return column.first(column.size() - (aliased ? 1 : 0) - (with_as ? 1 : 0));
      }
    }
    return term;
  }

  std::optional<Distance> distance_in(TokenSpan expression) const {
    if (!scope_.needs_only(expression, scope_.all())) expression = result_named(expression);
    const std::vector<TokenSpan> degrees = arguments_of(expression, kDistanceFunction);
    if (degrees.size() != 4) return std::nullopt;
    for (const std::size_t row : {0, 2}) {
      const std::size_t subscriber = 2 - row;
      if (is_shared(degrees[row]) && is_shared(degrees[row + 1]) && is_own(degrees[subscriber]) &&
          is_own(degrees[subscriber + 1])) {
        return Distance{render(degrees[row]) + ", " + render(degrees[row + 1]),
                        render(degrees[subscriber]) + ", " + render(degrees[subscriber + 1])};
      }
    }
    return std::nullopt;
  }

  // That of ORDER BY distance LIMIT n.
  std::optional<Distance> ordering_distance(TokenSpan limit) const {
    if (plan_.aggregates || select_.results[0].is("distinct") || limit.size() != 1 ||
        !select_.ending[0].is("order")) {
      return std::nullopt;
    }
    TokenSpan term = split_at_commas(clause(select_.ending, "by", {"limit"})).at(0);
    if (term.back().is("asc")) term = term.first(term.size() - 1);
    return distance_in(result_named(term));
  }

  void choose_search() {
    const TokenSpan limit = clause(select_.ending, "limit", {"offset"});
    const std::optional<Distance> ordering = ordering_distance(limit);
    const std::optional<Distance>& distance = within_ ? within_ : ordering;
    if (!distance) return;
    plan_.within = within_.has_value();
    plan_.nearest = ordering == distance;
    shared_columns_ += ", " + distance->row;
    plan_.search = "SELECT " + distance->subscriber + ", " + (plan_.within ? radius_ : "NULL") +
                   ", " + (plan_.nearest ? render(limit) : "NULL") + scope_.from(scope_.own()) +
                   where_clause(own_where_);
  }

  store::Database& database_;
  const Select& select_;
  const Scope& scope_;
  Scope::Tables shared_;
  Plan plan_;

  std::string shared_columns_;
  std::string shared_where_;
  std::string copies_from_;
  std::string first_number_;
  std::string matching_where_;
  std::string own_where_;
  std::string rest_from_;
  std::string rest_where_;
  std::optional<Distance> within_;
  std::string radius_;
};

}  // namespace

std::optional<Plan> make_plan(store::Database& database, const Body& body) {
  const Tokens& query = body.query();
  const auto select = query[0].is("select") ? read_select(query) : std::nullopt;
  if (!select || select->size != query.size() || select->tables.size() > Scope::kMostTables) {
    return std::nullopt;
  }
  const Scope scope(database, *select, body.datasets());
  if (!scope.has_only_datasets() || scope.own() == scope.all()) return std::nullopt;
  return Planner(database, *select, scope).plan();
}

}  // namespace ldv::channel
