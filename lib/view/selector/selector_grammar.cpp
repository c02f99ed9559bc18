#include <algorithm>
#include <array>
#include <tao/pegtl.hpp>

#include "core/error.h"
#include "view/selector/selector_program.h"

namespace ldv {
namespace {

using namespace tao::pegtl;
using Op = SelectorProgram::Op;

constexpr int kMaxNesting = 100;
constexpr std::size_t kQuotedContext = 60;

struct Mistake {
  const char* place;
  std::string message;
};

struct Compiler {
  SelectorProgram program;
  int nesting = 0;

  SelectorProgram::Step& last() { return program.steps.back(); }
};

// No rule with an action is ever backtracked over: once a construct has been recognised by its
// first token, the rest of it is required, and the error says what was expected.
template <typename Rule, const char* const* Expected>
struct Required : sor<Rule, Required<void, Expected>> {};
template <const char* const* Expected>
struct Required<void, Expected> : success {};

constexpr const char* kAValue = "a name, a number, or text in single quotes";
constexpr const char* kALiteral = "a number, or text in single quotes";
constexpr const char* kAPattern = "text in single quotes";
constexpr const char* kOpening = "(";
constexpr const char* kClosing = ")";
constexpr const char* kCommaOrClosing = "a comma or )";
constexpr const char* kFourArguments = "four arguments: distance(lat, lon, lat, lon)";
constexpr const char* kQuote = "the closing quote";
constexpr const char* kAnd = "AND";
constexpr const char* kNullExpected = "NULL or NOT NULL";
constexpr const char* kMembership = "IN, BETWEEN or LIKE";
constexpr const char* kTheEnd = "an operator, AND, OR, or the end";

struct Gap : star<space> {};
template <typename Rule>
struct Token : seq<Rule, Gap> {};
template <char... C>
struct Symbol : Token<string<C...>> {};
struct NameStart : sor<alpha, one<'_', '$'>, utf8::range<0x80, 0x10FFFF>> {};
struct NamePart : sor<NameStart, digit, one<'.'>> {};
template <char... C>
struct Word : seq<istring<C...>, not_at<NamePart>, Gap> {};
struct And : Word<'a', 'n', 'd'> {};
struct Or : Word<'o', 'r'> {};
struct Not : Word<'n', 'o', 't'> {};
struct In : Word<'i', 'n'> {};
struct Is : Word<'i', 's'> {};
struct Like : Word<'l', 'i', 'k', 'e'> {};
struct Between : Word<'b', 'e', 't', 'w', 'e', 'e', 'n'> {};
struct NullWord : Word<'n', 'u', 'l', 'l'> {};

// Adds the step `Code` once `Rule` has matched.
template <Op Code, typename... Rule>
struct Emit : seq<Rule...> {};
struct Descend : success {};
struct Ascend : success {};
template <typename Rule>
struct Nested : seq<Descend, Rule, Ascend> {};

template <char Mark>
struct Quoted : seq<one<Mark>, star<sor<two<Mark>, not_one<Mark>>>, Required<one<Mark>, &kQuote>> {
};
struct Text : Quoted<'\''> {};
struct QuotedName : Quoted<'`'> {};
struct Name : seq<not_at<sor<And, Or, Not, In, Is, Like, Between>>, NameStart, star<NamePart>> {};
struct Number : seq<opt<one<'-'>>,
                    sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>>,
                    opt<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>>> {};
struct Literal : sor<Token<Number>, Token<Text>, Emit<Op::kTrue, Word<'t', 'r', 'u', 'e'>>,
                     Emit<Op::kFalse, Word<'f', 'a', 'l', 's', 'e'>>, Emit<Op::kNull, NullWord>> {};

struct Condition;
struct Sum;
struct Argument : seq<Required<Symbol<','>, &kFourArguments>, Sum> {};
struct Distance : Emit<Op::kDistance, Word<'d', 'i', 's', 't', 'a', 'n', 'c', 'e'>, Symbol<'('>,
                       Nested<seq<Sum, rep<3, Argument>>>, Required<Symbol<')'>, &kClosing>> {};
struct Parentheses : seq<Symbol<'('>, Nested<Condition>, Required<Symbol<')'>, &kClosing>> {};
struct Operand
    : Required<sor<Literal, Parentheses, Emit<Op::kNegate, Symbol<'-'>, Nested<Operand>>,
                   seq<Symbol<'+'>, Nested<Operand>>, Distance, Token<QuotedName>, Token<Name>>,
               &kAValue> {};
struct Product : seq<Operand, star<sor<Emit<Op::kMultiply, Symbol<'*'>, Operand>,
                                       Emit<Op::kDivide, Symbol<'/'>, Operand>>>> {};
struct Sum : seq<Product, star<sor<Emit<Op::kAdd, Symbol<'+'>, Product>,
                                   Emit<Op::kSubtract, Symbol<'-'>, Product>>>> {};

struct Comparison
    : sor<Emit<Op::kNotEqual, sor<Symbol<'<', '>'>, Symbol<'!', '='>>, Sum>,
          Emit<Op::kLessOrEqual, Symbol<'<', '='>, Sum>, Emit<Op::kLess, Symbol<'<'>, Sum>,
          Emit<Op::kGreaterOrEqual, Symbol<'>', '='>, Sum>, Emit<Op::kGreater, Symbol<'>'>, Sum>,
          Emit<Op::kEqual, sor<Symbol<'=', '='>, Symbol<'='>>, Sum>> {};
struct ListItem : seq<Required<Literal, &kALiteral>> {};
struct InList : seq<Emit<Op::kIn, In>, Required<Symbol<'('>, &kOpening>,
                    list<ListItem, Symbol<','>>, Required<Symbol<')'>, &kCommaOrClosing>> {};
struct Pattern : seq<Required<Token<Text>, &kAPattern>> {};
struct Escape : seq<Word<'e', 's', 'c', 'a', 'p', 'e'>, Required<Token<Text>, &kAPattern>> {};
struct Membership : sor<InList, seq<Like, Pattern, opt<Escape>>,
                        Emit<Op::kBetween, Between, Sum, Required<And, &kAnd>, Sum>> {};
struct IsNull : Emit<Op::kIsNull, Required<NullWord, &kNullExpected>> {};
struct Predicate
    : seq<Sum,
          opt<sor<Comparison, Membership, Emit<Op::kNot, Not, Required<Membership, &kMembership>>,
                  seq<Is, sor<Emit<Op::kNot, Not, IsNull>, IsNull>>>>> {};
struct Negation : sor<Emit<Op::kNot, Not, Nested<Negation>>, Predicate> {};
struct Conjunction : seq<Negation, star<Emit<Op::kAnd, And, Negation>>> {};
struct Condition : seq<Conjunction, star<Emit<Op::kOr, Or, Conjunction>>> {};
struct Whole : seq<Gap, Condition, Required<eof, &kTheEnd>> {};

std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == quoted[0] ? 2 : 1) {
    text += quoted[i];
  }
  return text;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

// What each rule adds to the program, given the text that it matched.
template <Op Code, typename... Rule>
void act(Emit<Code, Rule...>* /*rule*/, std::string_view /*text*/, Compiler& compiler) {
  compiler.program.steps.push_back({Code});
}
template <const char* const* Expected>
void act(Required<void, Expected>* /*rule*/, std::string_view text, Compiler& /*compiler*/) {
  throw Mistake{text.data(), std::string("expected ") + *Expected};
}
void act(Descend* /*rule*/, std::string_view text, Compiler& compiler) {
  if (++compiler.nesting <= kMaxNesting) return;
  throw Mistake{text.data(), "it is nested more than " + std::to_string(kMaxNesting) + " deep"};
}
void act(Ascend* /*rule*/, std::string_view /*text*/, Compiler& compiler) { --compiler.nesting; }
void act(Name* /*rule*/, std::string_view text, Compiler& compiler) {
  compiler.program.steps.push_back({.op = Op::kField, .text = std::string(text)});
}
void act(QuotedName* /*rule*/, std::string_view text, Compiler& compiler) {
  compiler.program.steps.push_back({.op = Op::kField, .text = unquote(text)});
}
void act(Text* /*rule*/, std::string_view text, Compiler& compiler) {
  compiler.program.steps.push_back({.op = Op::kText, .text = unquote(text)});
}
void act(Number* /*rule*/, std::string_view text, Compiler& compiler) {
  const auto number = parse_number(text);
  if (!number) throw Mistake{text.data(), "the number is out of range"};
  compiler.program.steps.push_back({.op = Op::kNumber, .number = *number});
}
void act(Pattern* /*rule*/, std::string_view /*text*/, Compiler& compiler) {
  compiler.last().op = Op::kLike;
}
void act(Escape* /*rule*/, std::string_view text, Compiler& compiler) {
  const std::string escape = compiler.last().text;
  if (count_characters(escape) != 1) throw Mistake{text.data(), "ESCAPE takes one character"};
  compiler.program.steps.pop_back();
  compiler.last().escape = escape;
}
// Moves the literal into the list of the IN before it.
void act(ListItem* /*rule*/, std::string_view /*text*/, Compiler& compiler) {
  const SelectorProgram::Step item = compiler.last();
  compiler.program.steps.pop_back();
  SelectorProgram::Step& in = compiler.last();
  if (item.op == Op::kNumber) in.numbers.insert(item.number);
  if (item.op == Op::kText) in.texts.insert(item.text);
  if (item.op == Op::kTrue || item.op == Op::kFalse) in.flags.insert(item.op == Op::kTrue);
  if (item.op == Op::kNull) in.has_null = true;
}

template <typename Rule>
struct Action : nothing<Rule> {};
template <typename Rule>
requires requires(Rule* rule, Compiler& compiler) { act(rule, "", compiler); }
struct Action<Rule> {
  template <typename Input>
  static void apply(const Input& input, Compiler& compiler) {
    act(static_cast<Rule*>(nullptr), input.string_view(), compiler);
  }
};

bool is_condition(Op last) {
  constexpr std::array kValues = {Op::kNumber,   Op::kText,     Op::kNegate, Op::kAdd,
                                  Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kDistance};
  return std::ranges::find(kValues, last) == kValues.end();
}

// The message, and under it the selector with a mark at the place.
std::string point_at(std::string_view text, const Mistake& mistake) {
  const auto offset = static_cast<std::size_t>(mistake.place - text.data());
  const std::size_t from = offset - std::min(offset, kQuotedContext);
  std::string shown(text.substr(from, offset - from + kQuotedContext));
  std::ranges::replace(shown, '\n', ' ');
  return "where: at column " + std::to_string(count_characters(text.substr(0, offset)) + 1) + ", " +
         mistake.message + "\n  " + shown + "\n  " +
         std::string(count_characters(text.substr(from, offset - from)), ' ') + "^";
}

}  // namespace

SelectorProgram compile_selector(std::string_view text) {
  Compiler compiler;
  try {
    parse<Whole, Action>(memory_input<tracking_mode::lazy>(text.data(), text.size(), ""), compiler);
    if (!is_condition(compiler.last().op)) {
      throw Mistake{text.data() + text.size(), "expected a comparison"};
    }
  } catch (const Mistake& mistake) {
    throw Error(Error::Kind::kSetting, point_at(text, mistake));
  }
  return std::move(compiler.program);
}

}  // namespace ldv
