#include "channel/language/tokens.h"

#include <algorithm>

#include "format/numbers.h"
#include "store/names.h"

namespace ldv::channel {
namespace {

using format::is_digit;
using Kind = Token::Kind;

constexpr std::string_view kNoBreakSpace = "\u00a0";

bool is_word_part(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || c == '_' || is_digit(c) ||
         ((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z');
}

std::size_t symbol_length(std::string_view text) {
  for (const std::string_view symbol :
       {"->>", "->", "<=", ">=", "<>", "!=", "==", "||", "<<", ">>"}) {
    if (text.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

}  // namespace

bool Token::is(std::string_view spelling) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) && store::same_name(text, spelling);
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [this](std::string_view spelling) { return is(spelling); });
}

bool Token::is_name() const {
  return kind == Kind::kWord || kind == Kind::kQuotedName || kind == Kind::kDoubleQuoted;
}

std::string Token::name() const {
  if (kind != Kind::kQuotedName && kind != Kind::kDoubleQuoted && kind != Kind::kText) return text;
  std::string bare;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    bare += text[i];
    if (text[i] == text.back()) ++i;
  }
  return bare;
}

bool Token::names(std::string_view other) const {
  return kind == Kind::kWord ? is(other) : is_name() && store::same_name(name(), other);
}

Token Lexer::next(Syntax syntax) {
  const bool spaced = skip_space(syntax);
  const auto token = [&](Kind kind, std::size_t length) {
    if (length == rest_.size() && !last_ && rest_ != ";") throw Unfinished();
    const int line = line_;
    return Token{kind, std::string(take(length)), line, spaced};
  };
  if (rest_.empty()) return token(Kind::kEnd, 0);

  const char first = rest_[0];
  const char second = rest_.size() > 1 ? rest_[1] : ' ';
  if (first == '\0') throw LineError(line_, "there is a zero byte. Is this a text file?");
  if (first == '"') return token(Kind::kDoubleQuoted, quoted_length(0, syntax == Syntax::kOurs));
  if (first == '\'') return token(Kind::kText, quoted_length(0, false));
  if ((first == 'x' || first == 'X') && second == '\'') {
    return token(Kind::kNumber, quoted_length(1, false));  // A blob, which is a constant too.
  }
  if (first == '`' || (first == '[' && syntax == Syntax::kSqlite)) {
    return token(Kind::kQuotedName, quoted_length(0, false));
  }
  if (is_digit(first) || (first == '.' && is_digit(second))) {
    return token(Kind::kNumber, number_length());
  }
  if (rest_.starts_with("“") || rest_.starts_with("‘")) {
    throw LineError(line_, "there is a curly quote, as a word processor writes. Use \" or '.");
  }
  if (is_word_part(first)) return token(Kind::kWord, word_length());
  if (syntax == Syntax::kSqlite && std::string_view("?:@$#").find(first) != std::string::npos) {
    throw LineError(line_, std::string(1, first) +
                               " is not used here. A channel's parameters go by their bare names.");
  }
  return token(Kind::kSymbol, symbol_length(rest_));
}

// Returns whether there was any.
bool Lexer::skip_space(Syntax syntax) {
  for (const std::size_t before = rest_.size();;) {
    take(rest_.find_first_not_of(" \t\r\n\f"));
    if (rest_.starts_with(kNoBreakSpace)) {
      take(kNoBreakSpace.size());
    } else if (rest_.starts_with("--") || (syntax == Syntax::kOurs && rest_.starts_with("//"))) {
      take(rest_.find_first_of("\r\n"));
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos && !last_) throw Unfinished();
      if (end == std::string_view::npos) throw LineError(line_, "a comment is not closed with */.");
      take(end + 2);
    } else {
      return rest_.size() < before;
    }
  }
}

std::size_t Lexer::quoted_length(std::size_t start, bool with_escapes) const {
  const char close = rest_[start] == '[' ? ']' : rest_[start];
  for (std::size_t i = start + 1; i < rest_.size(); ++i) {
    const bool doubled = close != ']' && i + 1 < rest_.size() && rest_[i + 1] == close;
    if (rest_[i] == close && !doubled) return i + 1;
    if (rest_[i] == close || (rest_[i] == '\\' && with_escapes)) ++i;
  }
  if (!last_) throw Unfinished();
  throw LineError(line_, "the " + std::string(1, rest_[start]) + " here is never closed.");
}

std::size_t Lexer::word_length() const {
  std::size_t i = 0;
  while (i < rest_.size() && is_word_part(rest_[i]) &&
         !rest_.substr(i).starts_with(kNoBreakSpace)) {
    ++i;
  }
  return i;
}

// Whether it is a good number is for its reader to say.
std::size_t Lexer::number_length() const {
  const bool hexadecimal = rest_.starts_with("0x") || rest_.starts_with("0X");
  std::size_t i = 1;
  for (; i < rest_.size(); ++i) {
    const char c = rest_[i];
    const bool signs_exponent =
        (c == '+' || c == '-') && (rest_[i - 1] | 0x20) == 'e' && !hexadecimal;
    if (!signs_exponent && c != '.' && (!is_word_part(c) || c == kNoBreakSpace[0])) break;
  }
  return i;
}

std::string_view Lexer::take(std::size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  for (std::size_t i = 0; i < taken.size(); ++i) {
    if (taken[i] == '\n' || (taken[i] == '\r' && !rest_.substr(i + 1).starts_with('\n'))) ++line_;
  }
  rest_.remove_prefix(taken.size());
  return taken;
}

Tokens sql_tokens(std::string_view text, int line) {
  Lexer lexer(text, line, true);
  Tokens tokens;
  for (Token token; (token = lexer.next(Syntax::kSqlite)).kind != Kind::kEnd;) {
    tokens.push_back(token);
  }
  return tokens;
}

void append_sql(Tokens& tokens, std::string_view text) {
  const std::size_t first = tokens.size();
  for (Token& token : sql_tokens(text, tokens.empty() ? 1 : tokens.back().line)) {
    token.spaced |= tokens.size() == first;
    tokens.push_back(std::move(token));
  }
}

void replace(Tokens& tokens, std::size_t first, std::size_t end, TokenSpan others) {
  tokens.insert(tokens.erase(tokens.begin() + first, tokens.begin() + end), others.begin(),
                others.end());
}

std::string render(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.spaced && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

int line_at(TokenSpan tokens, int offset) {
  std::ptrdiff_t end = 0;
  for (const Token& token : tokens) {
    end += std::ssize(token.text) + (token.spaced && end > 0 ? 1 : 0);
    if (offset < end) return token.line;
  }
  return tokens.empty() ? 1 : tokens.back().line;
}

const Token& token_at(TokenSpan tokens, std::size_t index) {
  static const Token kNone;
  return index < tokens.size() ? tokens[index] : kNone;
}

std::size_t closing(TokenSpan tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].is("(")) ++depth;
    if (tokens[i].is(")") && --depth == 0) return i;
  }
  return tokens.size();
}

std::size_t after(TokenSpan tokens, std::size_t i) {
  return std::min(tokens.size(), (tokens[i].is("(") ? closing(tokens, i) : i) + 1);
}

bool is_keyword_at(TokenSpan tokens, std::size_t i, std::initializer_list<std::string_view> words) {
  return token_at(tokens, i).is_any(words) &&
         (tokens[i].kind == Kind::kSymbol || !token_at(tokens, i - 1).is("."));
}

}  // namespace ldv::channel
