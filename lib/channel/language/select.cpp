#include "channel/language/select.h"

#include <algorithm>

namespace ldv::channel {
namespace {

using Words = std::initializer_list<std::string_view>;

// The first of `words` outside parentheses from `i` on, or the size.
std::size_t find_word(TokenSpan tokens, std::size_t i, Words words) {
  while (i < tokens.size()) {
    const bool compares = tokens[i].is("from") && token_at(tokens, i - 1).is("distinct");
    if (!compares && is_keyword_at(tokens, i, words)) break;
    i = after(tokens, i);
  }
  return std::min(i, tokens.size());
}

TokenSpan between(TokenSpan tokens, std::size_t first, std::size_t end) {
  return tokens.subspan(first, end - first);
}

void add_conditions(TokenSpan expression, std::vector<TokenSpan>& conditions) {
  expression = without_parentheses(expression);
  std::vector<std::size_t> cuts;
  int cases = 0;
  int betweens = 0;
  for (std::size_t i = 0; i < expression.size(); i = after(expression, i)) {
    if (is_keyword_at(expression, i, {"case"})) ++cases;
    if (is_keyword_at(expression, i, {"end"}) && cases > 0) --cases;
    if (cases > 0) continue;
    if (is_keyword_at(expression, i, {"or"})) return conditions.push_back(expression);
    if (is_keyword_at(expression, i, {"between"})) ++betweens;
    if (is_keyword_at(expression, i, {"and"}) && --betweens < 0) {
      betweens = 0;
      cuts.push_back(i);
    }
  }
  if (cuts.empty()) return conditions.push_back(expression);
  cuts.push_back(expression.size());
  std::size_t first = 0;
  for (const std::size_t cut : cuts) {
    add_conditions(between(expression, first, cut), conditions);
    first = cut + 1;
  }
}

// False unless it is `name [[AS] alias] [ON condition]`.
bool add_table(TokenSpan tokens, Select& select) {
  const std::size_t on = find_word(tokens, 0, {"on"});
  const bool named = on == 1 || on == 2 || (on == 3 && tokens[1].is("as"));
  if (!named || !std::ranges::all_of(tokens.first(on), &Token::is_name)) return false;
  select.tables.push_back({tokens.data(), &tokens[on - 1]});
  if (on < tokens.size()) add_conditions(tokens.subspan(on + 1), select.conditions);
  return true;
}

bool read_from(TokenSpan from, Select& select) {
  if (find_word(from, 0, {"right", "full", "natural"}) < from.size()) return false;
  std::size_t joint = 0;
  for (std::size_t first = 0; first < from.size() && !from[joint].is("left");) {
    const std::size_t end = find_word(from, first, {",", "join", "inner", "cross", "left"});
    if (!add_table(between(from, first, end), select)) break;
    joint = end;
    first = find_word(from, end, {",", "join"}) + 1;
  }
  select.other_tables = from.subspan(joint);
  return !select.tables.empty();
}

}  // namespace

std::optional<Select> read_select(TokenSpan tokens) {
  Select select;
  while (!ends_select(tokens, select.size)) select.size = after(tokens, select.size);
  tokens = tokens.first(select.size);
  const std::size_t from = find_word(tokens, 0, {"from"});
  if (from == tokens.size()) return std::nullopt;
  const std::size_t ending =
      find_word(tokens, from, {"group", "having", "window", "order", "limit"});
  const std::size_t where = find_word(tokens.first(ending), from, {"where"});
  select.results = between(tokens, 1, from);
  select.ending = tokens.subspan(ending);
  if (!read_from(between(tokens, from + 1, where), select)) return std::nullopt;
  if (where < ending) add_conditions(between(tokens, where + 1, ending), select.conditions);
  return select;
}

bool ends_select(TokenSpan tokens, std::size_t i) {
  return i >= tokens.size() || is_keyword_at(tokens, i, {")", "union", "intersect", "except"});
}

bool is_result_column(TokenSpan tokens, std::size_t first, std::size_t end) {
  if (!token_at(tokens, first - 1).is_any({"select", "distinct", "all", ","}) ||
      !(ends_select(tokens, end) || tokens[end].is_any({",", "from", "where", "order", "limit"}))) {
    return false;
  }
  int depth = 0;
  for (std::size_t i = first; i-- > 0 && depth >= 0;) {
    depth += (tokens[i].is(")") ? 1 : 0) - (tokens[i].is("(") ? 1 : 0);
    if (depth != 0 || (tokens[i].is("from") && token_at(tokens, i - 1).is("distinct"))) continue;
    if (is_keyword_at(tokens, i, {"select", "from", "by", "limit"})) return tokens[i].is("select");
  }
  return false;
}

TokenSpan without_parentheses(TokenSpan expression) {
  while (expression.size() > 2 && expression[0].is("(") &&
         closing(expression, 0) == expression.size() - 1 &&
         !expression[1].is_any({"select", "with", "values"})) {
    expression = between(expression, 1, expression.size() - 1);
  }
  return expression;
}

std::vector<TokenSpan> split_at_commas(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  for (std::size_t first = 0; first < tokens.size();) {
    const std::size_t end = find_word(tokens, first, {","});
    parts.push_back(between(tokens, first, end));
    first = end + 1;
  }
  return parts;
}

TokenSpan clause(TokenSpan tokens, std::string_view keyword, Words ends) {
  const std::size_t first = std::min(find_word(tokens, 0, {keyword}) + 1, tokens.size());
  return between(tokens, first, find_word(tokens, first, ends));
}

std::vector<TokenSpan> arguments_of(TokenSpan expression, std::string_view function) {
  expression = without_parentheses(expression);
  if (!token_at(expression, 0).is(function) || !token_at(expression, 1).is("(") ||
      closing(expression, 1) != expression.size() - 1) {
    return {};
  }
  return split_at_commas(between(expression, 2, expression.size() - 1));
}

std::optional<Comparison> read_comparison(TokenSpan condition) {
  const Words signs = {"=", "==", "<", "<=", ">", ">="};
  // These bind no tighter than a comparison does, or change how it compares.
  const Words others = {"<>",   "!=", "not", "is",     "in",      "like",   "glob",    "match",
                        "case", "or", "and", "regexp", "between", "isnull", "notnull", "collate"};
  const std::size_t sign = find_word(condition, 0, signs);
  if (sign == condition.size() || find_word(condition, sign + 1, signs) < condition.size() ||
      find_word(condition, 0, others) < condition.size()) {
    return std::nullopt;
  }
  Comparison comparison{condition.first(sign), condition.subspan(sign + 1),
                        condition[sign].is_any({"=", "=="})};
  if (condition[sign].is_any({">", ">="})) std::swap(comparison.left, comparison.right);
  return comparison;
}

}  // namespace ldv::channel
