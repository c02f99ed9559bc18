// Makes a user's SQL into SQL that SQLite accepts, or says at which line it is wrong.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "channel/language/tokens.h"
#include "store/schema.h"

namespace ldv::channel {

using Warn = std::function<void(const std::string& message)>;

// A name that is no column becomes an undeclared field of an open type or, in double quotes, text.
// With `warn`, an undeclared field that no stored record has is suspect: with an alias it is
// warned of, and without one it is an error. Throws a LineError.
Tokens resolve(store::Database& database, Tokens tokens, const Warn& warn);

bool is_valid(store::Database& database, const std::string& sql);
std::vector<store::Dataset> datasets_named_in(store::Database& database, TokenSpan tokens);
// SQLite's own words for what is wrong with a statement, with the names that the user wrote.
std::string explain(store::Database& database, const store::DatabaseError& error);

}  // namespace ldv::channel
