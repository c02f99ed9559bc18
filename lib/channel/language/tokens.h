// The words of a statement.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace ldv::channel {

// Its message starts with the line.
class LineError : public Error {
 public:
  LineError(int line, const std::string& cause)
      : Error(Kind::kInput, "line " + std::to_string(line) + ": " + cause) {}
};

// The text ends within a statement, and more is to come.
struct Unfinished : std::exception {};

struct Token {
  enum class Kind {
    kWord,
    kQuotedName,    // In backticks or brackets.
    kDoubleQuoted,  // Text in our statements. For SQLite a name if there is one, and else text.
    kText,
    kNumber,
    kParameter,
    kSymbol,
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string text;  // As written.
  int line = 0;
  bool spaced = true;  // From the token before it.

  // Is it this keyword or symbol?
  bool is(std::string_view spelling) const;
  bool is_any(std::initializer_list<std::string_view> spellings) const;
  bool is_name() const;
  // Without its quotes.
  std::string name() const;
  bool names(std::string_view other) const;
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

// Our statements have JSON's brackets and escapes, and SQLite's have neither.
enum class Syntax { kOurs, kSqlite };

class Lexer {
 public:
  // Unless the text is the `last`, reaching its end throws Unfinished.
  Lexer(std::string_view text, int line, bool last) : rest_(text), line_(line), last_(last) {}

  Token next(Syntax syntax);
  std::string_view rest() const { return rest_; }
  int line() const { return line_; }

 private:
  bool skip_space(Syntax syntax);
  std::size_t quoted_length(std::size_t start, bool with_escapes) const;
  std::size_t word_length() const;
  std::size_t number_length() const;
  std::string_view take(std::size_t length);

  std::string_view rest_;
  int line_;
  bool last_;
};

Tokens sql_tokens(std::string_view text, int line = 1);
void append_sql(Tokens& tokens, std::string_view text);
// Puts `others` in the place of the tokens from `first` up to `end`.
void replace(Tokens& tokens, std::size_t first, std::size_t end, TokenSpan others);
std::string render(TokenSpan tokens);
// The line of the token at this offset of the rendered text.
int line_at(TokenSpan tokens, int offset);

// An end token if there is none there.
const Token& token_at(TokenSpan tokens, std::size_t index);
// The index of the parenthesis that closes the one at `open`, or the size.
std::size_t closing(TokenSpan tokens, std::size_t open);
// The next index that is outside the parentheses, if any, that open at `i`.
std::size_t after(TokenSpan tokens, std::size_t i);
// Unlike Token::is_any(), false for a field of that name.
bool is_keyword_at(TokenSpan tokens, std::size_t i, std::initializer_list<std::string_view> words);

}  // namespace ldv::channel
