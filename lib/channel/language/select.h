// The outline of a SELECT: enough to tell its clauses and conditions apart. SQLite does the rest.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "channel/language/tokens.h"

namespace ldv::channel {

// Everything here borrows from the tokens that it was read from, which SQLite has accepted.
struct Select {
  struct Table {
    const Token* name = nullptr;
    const Token* alias = nullptr;  // The name, if it has no other.
  };

  TokenSpan results;                  // With DISTINCT.
  std::vector<Table> tables;          // Those at the start of FROM that are named and inner-joined.
  TokenSpan other_tables;             // The rest of FROM, with the comma or JOIN before it.
  std::vector<TokenSpan> conditions;  // What WHERE, and the ON of `tables`, join with AND.
  TokenSpan ending;                   // From GROUP BY on.
  std::size_t size = 0;               // In tokens. It ends at a parenthesis or a UNION.
};

// `tokens` start with SELECT. Nothing if there is no table, or a join that is not understood.
std::optional<Select> read_select(TokenSpan tokens);

bool ends_select(TokenSpan tokens, std::size_t i);
// Are the tokens from `first` up to `end` all of a result column, which has no alias?
bool is_result_column(TokenSpan tokens, std::size_t first, std::size_t end);

TokenSpan without_parentheses(TokenSpan expression);
std::vector<TokenSpan> split_at_commas(TokenSpan tokens);
// What follows a keyword that is outside all parentheses, up to one of `ends`.
TokenSpan clause(TokenSpan tokens, std::string_view keyword,
                 std::initializer_list<std::string_view> ends);
// None unless all of the expression is a call of that function.
std::vector<TokenSpan> arguments_of(TokenSpan expression, std::string_view function);

struct Comparison {
  TokenSpan left;
  TokenSpan right;
  bool equal = false;  // Or else `left` is less, or no more.
};
std::optional<Comparison> read_comparison(TokenSpan condition);

}  // namespace ldv::channel
