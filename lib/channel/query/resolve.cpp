#include "channel/query/resolve.h"

#include <algorithm>
#include <optional>

#include "channel/language/dialect.h"
#include "channel/language/select.h"
#include "store/names.h"
#include "store/records.h"

namespace ldv::channel {
namespace {

constexpr std::string_view kNoColumn = "no such column: ";

std::optional<store::DatabaseError> fault_of(store::Database& database, const std::string& sql) {
  try {
    const store::Statement statement(database, sql);
    return std::nullopt;
  } catch (const store::DatabaseError& error) {
    if (!error.is_in_statement()) throw;
    return error;
  }
}

// A name with its dots.
struct Path {
  std::size_t first = 0;
  std::size_t end = 0;
};

std::string spelling(TokenSpan tokens, std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t i = first; i < end; ++i) text += tokens[i].name();
  return text;
}

// Where the name stands. SQLite gives no offset for some places, such as ON.
std::optional<Path> find_path(TokenSpan tokens, std::string_view name, int offset) {
  std::optional<Path> found;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is_name() || token_at(tokens, i - 1).is_any({".", "as"})) continue;
    std::size_t end = i + 1;
    while (token_at(tokens, end).is(".") && token_at(tokens, end + 1).is_name()) end += 2;
    if (token_at(tokens, end).is("(") || !store::same_name(spelling(tokens, i, end), name))
      continue;
    if (!found) found = {i, end};
    if (offset >= 0 && std::ssize(render(tokens.first(end))) > offset) return Path{i, end};
  }
  return found;
}

std::string json_path(const std::string& field) { return "$.\"" + field + '"'; }

bool is_stored(store::Database& database, TokenSpan tokens, const std::string& field) {
  return std::ranges::any_of(datasets_named_in(database, tokens), [&](const auto& dataset) {
    if (!store::layout_of(database, dataset).type.open) return false;
    const std::string from = dataset.mode == store::Mode::kAppend
                                 ? "ldv_shapes WHERE json_type(fixed, ?)"
                                 : store::table_of(dataset) + " WHERE json_type(attributes, ?)";
    return store::Statement(database, "SELECT 1 FROM " + from + " NOT NULL LIMIT 1")
        .with(json_path(field))
        .run()
        .has_value();
  });
}

// False if it cannot be a field there.
bool read_as_field(store::Database& database, Tokens& tokens, Path path, bool aliased,
                   const Warn& warn) {
  const std::string field = spelling(tokens, path.first + (aliased ? 2 : 0), path.end);
  if (field == kNewColumn || field.find('"') != std::string::npos) return false;
  const bool suspect = warn && !is_stored(database, tokens, field);
  if (suspect && !aliased) return false;

  const int line = tokens[path.first].line;
  std::string sql = "json_extract(" + (aliased ? tokens[path.first].text + "." : "") +
                    "attributes, " + store::quoted_text(json_path(field)) + ")";
  if (is_result_column(tokens, path.first, path.end)) sql += " AS " + store::quoted_name(field);
  Tokens extraction = sql_tokens(sql, line);
  extraction[0].spaced = true;
  Tokens changed = tokens;
  replace(changed, path.first, path.end, extraction);
  if (const auto fault = fault_of(database, render(changed));
      fault &&
      (fault->cause().ends_with(store::kRestColumn) || fault->cause().ends_with("syntax error"))) {
    return false;
  }
  if (suspect) {
    warn("line " + std::to_string(line) + ": " + spelling(tokens, path.first, path.end) +
         " is not declared, and no stored record has it. It is NULL where it is missing.");
  }
  tokens = std::move(changed);
  return true;
}

void mend(store::Database& database, Tokens& tokens, Path path, const Warn& warn) {
  Token& first = tokens[path.first];
  const bool dotted = path.end > path.first + 1;
  if (!dotted && first.kind == Token::Kind::kDoubleQuoted) {
    first = {Token::Kind::kText, store::quoted_text(first.name()), first.line, true};
    return;
  }
  if (tokens[path.end - 1].is(kNewColumn)) {
    throw LineError(first.line, "is_new(" + first.name() +
                                    ") needs the alias of an ACTIVE dataset, in the body of a "
                                    "CONTINUOUS channel.");
  }
  if (dotted && read_as_field(database, tokens, path, true, warn)) return;
  if (read_as_field(database, tokens, path, false, warn)) return;
  const std::string name = spelling(tokens, path.first, path.end);
  throw LineError(
      first.line,
      std::string(kNoColumn) + name + "." +
          (dotted ? "" : " For an undeclared field of an open type, write ALIAS." + name + "."));
}

}  // namespace

Tokens resolve(store::Database& database, Tokens tokens, const Warn& warn) {
  while (const auto fault = fault_of(database, render(tokens))) {
    const std::string& cause = fault->cause();
    const std::size_t colon = cause.find(": ");
    const auto path = colon == std::string::npos
                          ? std::nullopt
                          : find_path(tokens, cause.substr(colon + 2), fault->offset());
    if (!path || !cause.starts_with(kNoColumn)) {
      const bool cut_short = cause == "incomplete input";
      const int line = path ? tokens[path->first].line : line_at(tokens, fault->offset());
      throw LineError(cut_short ? tokens.back().line : line, explain(database, *fault));
    }
    mend(database, tokens, *path, warn);
  }
  return tokens;
}

bool is_valid(store::Database& database, const std::string& sql) {
  return !fault_of(database, sql);
}

std::vector<store::Dataset> datasets_named_in(store::Database& database, TokenSpan tokens) {
  std::vector<store::Dataset> datasets = store::list_datasets(database);
  std::erase_if(datasets, [&](const store::Dataset& dataset) {
    return std::ranges::none_of(tokens,
                                [&](const Token& token) { return token.names(dataset.name); });
  });
  return datasets;
}

std::string explain(store::Database& database, const store::DatabaseError& error) {
  const std::string& cause = error.cause();
  if (cause.starts_with("no such table: ")) {
    std::string names;
    for (const store::Dataset& dataset : store::list_datasets(database)) {
      names += (names.empty() ? "" : ", ") + dataset.name;
    }
    return "there is no dataset " + cause.substr(cause.find(": ") + 2) +
           (names.empty() ? "." : "; there are " + names + ".");
  }
  if (cause.starts_with("UNIQUE constraint failed: ldv_dataset_")) {
    return "a row with that key is there already. UPSERT replaces it.";
  }
  if (cause == "cannot UPSERT a view") return "there is no ON CONFLICT here. Write UPSERT INTO.";
  if (cause.find(" has no column named ") != std::string::npos) {
    return cause + ". An undeclared field is written in a record: INSERT INTO D {\"field\": 1}.";
  }
  return cause + ".";
}

}  // namespace ldv::channel
