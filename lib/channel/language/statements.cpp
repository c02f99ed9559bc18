#include "channel/language/statements.h"

#include <algorithm>

#include "channel/language/literals.h"
#include "format/limits.h"
#include "store/names.h"

namespace ldv::channel {
namespace {

using format::Node;
using Action = decltype(ParsedStatement::action);
using Kind = Token::Kind;
using ValueKind = format::Field::Kind;

constexpr Time kShortestPeriod = kSecond / 100;
constexpr std::size_t kMaxParameters = 64;

class Parser {
 public:
  explicit Parser(Lexer& lexer) : lexer_(lexer) {}

  ParsedStatement parse() {
    const int line = peek().line;
    Action action = this->action();
    if (!peek().is(";") && peek().kind != Kind::kEnd) unexpected("a ; at the end of the statement");
    take();
    return {std::move(action), line, conditional_};
  }

 private:
  Action action() {
    if (peek().is(";") || peek().kind == Kind::kEnd) return Nothing();
    if (accept("subscribe")) return subscribe();
    const Lexer start = lexer_;
    const Token first = take();
    if (first.is_any({"create", "drop"}) && !peek().is_any({"index", "unique"})) {
      return first.is("create") ? create() : drop();
    }
    if (first.is("unsubscribe")) {
      return Unsubscribe{peek().kind == Kind::kNumber ? take().text : text("the subscription's id"),
                         accept("from") ? name() : ""};
    }
    if (first.is_any({"connect", "disconnect"})) return connect(first.is("connect"));
    if (first.is_any({"start", "stop"})) return StartFeed{expect("feed").name(), first.is("start")};
    if (first.is_any({"insert", "upsert"})) {
      if (auto records = store(first.is("upsert"))) return std::move(*records);
    } else if (!first.is_any({"select", "with", "values", "explain", "replace", "update", "delete",
                              "create", "drop", "begin", "commit", "end", "rollback", "pragma",
                              "vacuum", "analyze"})) {
      throw LineError(first.line, "no statement starts with " + format::excerpt(first.text) +
                                      ". There are CREATE, DROP, CONNECT, DISCONNECT, START, STOP, "
                                      "SUBSCRIBE, UNSUBSCRIBE, SELECT, INSERT, UPSERT, UPDATE and "
                                      "DELETE.");
    }
    lexer_ = start;
    ahead_.reset();
    Sql sql{sql_until(";", lexer_.next(Syntax::kSqlite))};
    if (first.is("upsert")) sql.tokens[0].text = "REPLACE";
    return sql;
  }

  Action create() {
    if (accept("type")) return create_type();
    if (peek().is_any({"active", "dataset"})) return create_dataset();
    if (accept("feed")) return CreateFeed{new_name(), expect("with").options()};
    if (accept("broker")) return CreateBroker{broker()};
    if (accept("or")) return CreateBroker{expect("replace").expect("broker").broker(), true};
    if (peek().is_any({"continuous", "repetitive", "push", "pull", "channel"})) {
      return create_channel();
    }
    unexpected("TYPE, DATASET, FEED, BROKER, CHANNEL or INDEX");
  }

  Broker broker() {
    return {.name = new_name(),
            .uri = expect("at").text("the broker's address in quotes"),
            .options = accept("with") ? options() : Options()};
  }

  CreateType create_type() {
    store::RecordType type{.name = new_name()};
    expect("as");
    type.open = accept("open") || !accept("closed");
    expect("{").list("}", [&] {
      const int line = peek().line;
      store::DeclaredField field{.name = field_name()};
      if (type.find(field.name) != nullptr)
        throw LineError(line, field.name + " is declared twice.");
      if (store::is_reserved_name(field.name) || type.fields.size() == format::kMaxAttributes) {
        throw LineError(line, "a type has at most " + std::to_string(format::kMaxAttributes) +
                                  " fields, and none starts with ldv_ or sqlite_.");
      }
      if (store::same_name(field.name, store::kRestColumn)) {
        throw LineError(line, "attributes is the column of undeclared fields. Use another name.");
      }
      const auto known = store::field_type_named(expect(":").peek().text);
      if (!known) unexpected("string, bigint, double, boolean or any");
      take();
      field.type = *known;
      field.optional = accept("?");
      type.fields.push_back(std::move(field));
    });
    return {std::move(type)};
  }

  CreateDataset create_dataset() {
    const bool active = accept("active");
    CreateDataset dataset{.name = expect("dataset").new_name(), .active = active};
    dataset.type = expect("(").name();
    expect(")").condition(true);
    const bool enclosed = expect("primary").expect("key").accept("(");
    do {
      dataset.key.push_back(field_name());
    } while (accept(","));
    if (enclosed) expect(")");
    return dataset;
  }

  CreateChannel create_channel() {
    Channel channel;
    channel.continuous = accept("continuous") || !accept("repetitive");
    channel.push = accept("push") || !accept("pull");
    channel.name = expect("channel").new_name();
    if (accept("(")) list(")", [&] { add_parameter(channel); });
    const auto describe = [&] {
      if (accept("description")) channel.description = text("the description in quotes");
    };
    describe();
    channel.period = expect("period").period();
    describe();
    const int line = peek().line;
    Tokens body = expect("{").sql_until("}", lexer_.next(Syntax::kSqlite));
    if (!accept("}")) throw LineError(line, "the { of the channel's body is never closed.");
    if (!body.empty() && body.back().is(";")) body.pop_back();
    const auto second =
        std::ranges::find_if(body, [](const Token& token) { return token.is(";"); });
    if (!token_at(body, 0).is_any({"select", "with", "values"}) || second != body.end()) {
      throw LineError(second != body.end() ? second->line : std::max(line, token_at(body, 0).line),
                      "a channel's body is one SELECT, and can only read.");
    }
    channel.body = render(body);
    return {std::move(channel), std::move(body)};
  }

  void add_parameter(Channel& channel) {
    if (peek().kind != Kind::kWord) unexpected("a parameter's name");
    const Token token = take();
    for (const Parameter& other : channel.parameters) {
      if (token.is(other.name)) throw LineError(token.line, token.text + " is a parameter twice.");
    }
    if (channel.parameters.size() == kMaxParameters) {
      throw LineError(token.line,
                      "a channel has at most " + std::to_string(kMaxParameters) + " parameters.");
    }
    channel.parameters.push_back({token.text});
  }

  Time period() {
    const int line = expect("duration").expect("(").peek().line;
    const std::string written = text("a duration in quotes, such as \"PT10S\"");
    expect(")");
    const auto period = read_iso_duration(written);
    if (period && *period >= kShortestPeriod) return *period;
    throw LineError(line, "the period " + format::excerpt(written) +
                              " is no duration of 0.01 s or more. Write PT10S, PT5M, PT1H or P1D.");
  }

  Drop drop() {
    for (const Thing thing :
         {Thing::kType, Thing::kDataset, Thing::kFeed, Thing::kBroker, Thing::kChannel}) {
      if (!accept(name_of(thing))) continue;
      condition(false);
      Drop drop{thing, name()};
      condition(false);
      return drop;
    }
    unexpected("TYPE, DATASET, FEED, BROKER, CHANNEL or INDEX");
  }

  ConnectFeed connect(bool connecting) {
    return {expect("feed").name(), expect(connecting ? "to" : "from").expect("dataset").name(),
            connecting};
  }

  Subscribe subscribe() {
    Subscribe subscribe{.channel = expect("to").name()};
    if (accept("(")) list(")", [&] { subscribe.arguments.push_back(cell(scalar())); });
    subscribe.broker = expect("on").name();
    if (accept("for")) subscribe.address = text("an e-mail address in quotes");
    return subscribe;
  }

  // Nothing if it is SQLite's INSERT.
  std::optional<Store> store(bool replaces) {
    if (!accept("into") || !peek().is_name()) return std::nullopt;
    Store store{name(), replaces};
    const bool enclosed = accept("(");
    if (!peek().is("{") && !(peek().is("[") && opens_records())) return std::nullopt;
    if (accept("[")) {
      list("]", [&] { store.records.push_back(value(1)); });
    } else {
      store.records.push_back(value(1));
    }
    if (enclosed) expect(")");
    return store;
  }

  // A bracket may also start a column's name.
  bool opens_records() const {
    Lexer after = lexer_;
    after.next(Syntax::kOurs);
    return after.next(Syntax::kOurs).is_any({"{", "]"});
  }

  Options options() {
    Options options;
    expect("{").list("}", [&] {
      const int line = peek().line;
      const std::string key = text("an option's name in quotes");
      if (!options.emplace(key, expect(":").scalar().text).second) {
        throw LineError(line, "the option " + format::excerpt(key) + " is given twice.");
      }
    });
    return options;
  }

  Node value(std::size_t depth) {
    Node node{.line = static_cast<std::uint32_t>(peek().line)};
    if (depth > format::kMaxNesting) {
      throw LineError(peek().line, "a record " + std::string(format::nested_too_deeply().what()));
    }
    if (accept("{")) {
      list("}", [&] {
        std::string key = field_name();
        node.children.push_back(expect(":").value(depth + 1));
        node.children.back().name = std::move(key);
      });
    } else if (accept("[")) {
      list("]", [&] {
        node.children.push_back(value(depth + 1));
        node.children.back().listed = true;
        node.children.back().position = node.children.size() - 1;
      });
    } else {
      return scalar();
    }
    return node;
  }

  Node scalar() {
    const auto line = static_cast<std::uint32_t>(peek().line);
    const auto node = [&](ValueKind kind, std::string text) {
      return Node{.text = std::move(text), .kind = kind, .line = line};
    };
    if (accept("null")) return node(ValueKind::kNull, "");
    for (const char* truth : {"true", "false"}) {
      if (accept(truth)) return node(ValueKind::kBoolean, truth);
    }
    if (is_text(peek())) return node(ValueKind::kText, text_of(take()));
    const std::string sign = !accept("+") && accept("-") ? "-" : "";
    if (peek().kind != Kind::kNumber || !parse_number(peek().text)) {
      unexpected("a number, text in quotes, true, false or null");
    }
    return node(ValueKind::kNumber, sign + take().text);
  }

  static store::Cell cell(const Node& node) { return store::cell_of({"", node.text, node.kind}); }
  static bool is_text(const Token& token) {
    return token.kind == Kind::kText || token.kind == Kind::kDoubleQuoted;
  }

  template <typename Item>
  void list(const char* close, const Item& item) {
    while (!accept(close)) {
      item();
      if (!accept(",") && !peek().is(close)) unexpected("a comma or " + std::string(close));
    }
  }

  // Stops before `end`.
  Tokens sql_until(const char* end, Token token) {
    Tokens tokens;
    while (!token.is(end) && token.kind != Kind::kEnd) {
      tokens.push_back(std::move(token));
      token = lexer_.next(Syntax::kSqlite);
    }
    ahead_.emplace(std::move(token), lexer_);
    return tokens;
  }

  void condition(bool creating) {
    if (!accept("if")) return;
    if (creating) expect("not");
    expect("exists");
    conditional_ = true;
  }

  std::string new_name() {
    condition(true);
    const int line = peek().line;
    std::string chosen = name();
    if (store::is_reserved_name(chosen))
      throw LineError(line, "no name may start with ldv_ or sqlite_.");
    condition(true);
    return chosen;
  }

  std::string name() {
    if (!peek().is_name() || peek().name().empty()) unexpected("a name");
    const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    if (std::ranges::any_of(peek().text, is_control)) unexpected("a name on one line");
    return take().name();
  }

  std::string field_name() { return is_text(peek()) ? text_of(take()) : name(); }

  std::string text(const char* wanted) {
    if (!is_text(peek())) unexpected(wanted);
    return text_of(take());
  }

  // Looking ahead leaves `lexer_` where it is, since SQLite's syntax may apply from there.
  const Token& peek() {
    if (!ahead_) {
      Lexer after = lexer_;
      Token token = after.next(Syntax::kOurs);
      ahead_.emplace(std::move(token), after);
    }
    return ahead_->first;
  }

  Token take() {
    peek();
    auto [token, after] = std::move(ahead_).value();
    ahead_.reset();
    lexer_ = after;
    return std::move(token);
  }

  bool accept(std::string_view spelling) {
    if (!peek().is(spelling)) return false;
    take();
    return true;
  }

  Parser& expect(std::string_view spelling) {
    if (accept(spelling)) return *this;
    std::string shown(spelling);
    for (char& c : shown) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    unexpected(shown);
  }

  [[noreturn]] void unexpected(const std::string& wanted) {
    const Token& token = peek();
    const bool ended = token.kind == Kind::kEnd;
    throw LineError(
        ended ? lexer_.line() : token.line,
        "expected " + wanted + ", but " +
            (ended ? "the text ends." : "found " + format::excerpt(token.name()) + "."));
  }

  Lexer& lexer_;
  std::optional<std::pair<Token, Lexer>> ahead_;
  bool conditional_ = false;
};

}  // namespace

ParsedStatement parse_statement(Lexer& lexer) { return Parser(lexer).parse(); }

}  // namespace ldv::channel
