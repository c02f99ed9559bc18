#include "channel/language/dialect.h"

#include <algorithm>

#include "channel/language/select.h"
#include "store/names.h"

namespace ldv::channel {
namespace {

// Each LET may double the size of the one before.
constexpr std::size_t kMaxGrowth = 100'000;

// False for an alias that is being given, a field, a table and a function.
bool is_operand(TokenSpan tokens, std::size_t i) {
  const Token& before = token_at(tokens, i - 1);
  if (token_at(tokens, i + 1).is_any({".", "("})) return false;
  if (before.kind == Token::Kind::kSymbol) return !before.is_any({".", ")"});
  if (before.is("from")) return token_at(tokens, i - 2).is("distinct");
  return is_keyword_at(tokens, i - 1,
                       {"select", "distinct", "all",    "where",  "and",     "or",    "not",
                        "on",     "by",       "having", "case",   "when",    "then",  "else",
                        "is",     "like",     "glob",   "escape", "between", "limit", "offset"});
}

// Puts `value` for each use of the bare `name`. A result column that is just the name keeps it.
Tokens substitute(TokenSpan tokens, const std::string& name, TokenSpan value) {
  Tokens out;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (!token.is(name) || !is_operand(tokens, i)) {
      out.push_back(token);
      continue;
    }
    out.insert(out.end(), value.begin(), value.end());
    (out.end() - std::ssize(value))->spaced = token.spaced;
    if (value.size() == 1) out.back().line = token.line;
    if (is_result_column(tokens, i, i + 1)) append_sql(out, "AS " + store::quoted_name(token.text));
    if (out.size() > tokens.size() + kMaxGrowth) {
      throw LineError(token.line, "the query is too large once its LETs are written out.");
    }
  }
  return out;
}

bool is_let(TokenSpan tokens, std::size_t i) {
  return is_keyword_at(tokens, i, {"let"}) && token_at(tokens, i + 1).kind == Token::Kind::kWord &&
         token_at(tokens, i + 2).is("=");
}

// The index of the SELECT whose clause this is.
std::size_t owner_of(TokenSpan tokens, std::size_t clause) {
  int depth = 0;
  for (std::size_t i = clause; i-- > 0 && depth >= 0;) {
    depth += (tokens[i].is(")") ? 1 : 0) - (tokens[i].is("(") ? 1 : 0);
    if (depth == 0 && tokens[i].is("select")) return i;
  }
  throw LineError(tokens[clause].line, "LET belongs in a SELECT, between FROM and WHERE.");
}

// Writes out the first name of the LET at `at`. The clause keeps its other names.
void expand_let(Tokens& tokens, std::size_t at) {
  const Token name = tokens[at + 1];
  const std::size_t first = owner_of(tokens, at);
  std::size_t end = at + 3;
  while (!ends_select(tokens, end) && !is_let(tokens, end) &&
         !is_keyword_at(tokens, end, {",", "where", "group", "having", "order", "limit"})) {
    end = after(tokens, end);
  }
  if (end == at + 3) throw LineError(name.line, "LET gives " + name.text + " no value.");
  Tokens value = {{Token::Kind::kSymbol, "(", name.line}};
  value.insert(value.end(), tokens.begin() + at + 3, tokens.begin() + end);
  value.push_back({Token::Kind::kSymbol, ")", name.line, false});

  const bool more = token_at(tokens, end).is(",");
  tokens.erase(tokens.begin() + at + (more ? 1 : 0), tokens.begin() + end + (more ? 1 : 0));
  if (at < tokens.size()) tokens[at].spaced = true;
  std::size_t last = first;
  while (!ends_select(tokens, last)) last = after(tokens, last);
  const Tokens select =
      substitute(TokenSpan(tokens).subspan(first, last - first), name.text, value);
  replace(tokens, first, last, select);
}

void expand_is_new(Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!is_keyword_at(tokens, i, {"is_new"}) || !token_at(tokens, i + 1).is("(")) continue;
    const int line = tokens[i].line;
    if (!token_at(tokens, i + 2).is_name() || !token_at(tokens, i + 3).is(")")) {
      throw LineError(line, "is_new takes a dataset's alias, as in is_new(r).");
    }
    tokens[i] = tokens[i + 2];
    tokens[i].spaced = true;
    tokens[i + 1] = {Token::Kind::kSymbol, ".", line, false};
    tokens[i + 2] = {Token::Kind::kWord, std::string(kNewColumn), line, false};
    tokens.erase(tokens.begin() + i + 3);
    if (i + 3 < tokens.size()) tokens[i + 3].spaced = true;
  }
}

}  // namespace

Tokens to_sqlite(Tokens tokens, std::span<const Parameter> parameters) {
  expand_is_new(tokens);
  const std::size_t limit = tokens.size() + kMaxGrowth;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!is_let(tokens, i)) continue;
    const Token name = tokens[i + 1];
    if (std::ranges::any_of(parameters, [&](const auto& given) { return name.is(given.name); })) {
      throw LineError(name.line, name.text + " is a parameter. Give the LET another name.");
    }
    expand_let(tokens, i);
    if (tokens.size() > limit) {
      throw LineError(name.line, "the query is too large once its LETs are written out.");
    }
    i = 0;
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Token value = {Token::Kind::kParameter, '?' + std::to_string(i + 1)};
    tokens = substitute(tokens, parameters[i].name, {&value, 1});
  }
  return tokens;
}

Tokens join_distances(Tokens tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is("spatial_distance") || !token_at(tokens, i + 1).is("(")) continue;
    const std::size_t end = after(tokens, i + 1);
    std::vector<TokenSpan> degrees;
    for (const TokenSpan point :
         arguments_of(TokenSpan(tokens).subspan(i, end - i), tokens[i].text)) {
      const std::vector<TokenSpan> pair = arguments_of(point, "create_point");
      if (pair.size() == 2) degrees.insert(degrees.end(), pair.begin(), pair.end());
    }
    if (degrees.size() != 4) continue;
    Tokens call = sql_tokens(std::string(kDistanceFunction) + "(");
    call[0].spaced = true;
    for (const TokenSpan& part : degrees) {
      call.insert(call.end(), part.begin(), part.end());
      append_sql(call, &part == &degrees.back() ? ")" : ",");
    }
    replace(tokens, i, end, call);
  }
  return tokens;
}

std::size_t parameter_index(const Token& token) { return std::stoul(token.text.substr(1)) - 1; }

}  // namespace ldv::channel
