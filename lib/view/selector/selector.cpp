#include "view/selector/selector.h"

#include <absl/container/inlined_vector.h>

#include <cmath>
#include <span>

#include "core/geography.h"
#include "view/selector/selector_program.h"

// Null stands for SQL's unknown. As in JMS, values of different types are neither equal nor
// unequal: any comparison of them is false.
namespace ldv {
namespace {

using Op = SelectorProgram::Op;
using Step = SelectorProgram::Step;

bool is_unknown(const Value& value) { return std::holds_alternative<Null>(value); }
bool is(const Value& value, bool truth) { return value == Value(truth); }

// What is no number becomes NaN, and a result that is not finite becomes null.
double number(const Value& value) {
  const auto* held = std::get_if<double>(&value);
  return held != nullptr ? *held : kNoValue;
}
Value finite(double result) { return std::isfinite(result) ? Value(result) : Value(); }

// AND if `decisive` is false, and OR if it is true.
Value connect(const Value& a, const Value& b, bool decisive) {
  if (is(a, decisive) || is(b, decisive)) return decisive;
  return is(a, !decisive) && is(b, !decisive) ? Value(!decisive) : Value();
}

template <typename Compare>
Value compare(const Value& a, const Value& b, Compare holds) {
  if (is_unknown(a) || is_unknown(b)) return Null();
  return a.index() == b.index() && holds(a, b);
}

Value is_in(const Value& value, const Step& list) {
  if (is_unknown(value)) return Null();
  const auto* text = std::get_if<std::string_view>(&value);
  const auto* flag = std::get_if<bool>(&value);
  const auto* held = std::get_if<double>(&value);
  const bool found = (text != nullptr && list.texts.contains(*text)) ||
                     (flag != nullptr && list.flags.contains(*flag)) ||
                     (held != nullptr && list.numbers.contains(*held));
  return found || !list.has_null ? Value(found) : Value();
}

// Removes one UTF-8 character from the front.
std::string_view take_character(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(character.size());
  return character;
}

// On a mismatch only the latest % needs to take more, so there is no exponential case.
bool is_like(std::string_view text, std::string_view pattern, std::string_view escape) {
  std::optional<std::string_view> retry_pattern;
  std::string_view retry_text;
  while (!text.empty() || !pattern.empty()) {
    std::string_view wanted = take_character(pattern);
    const bool escaped = wanted == escape && !pattern.empty();
    if (escaped) wanted = take_character(pattern);
    if (wanted == "%" && !escaped) {
      retry_pattern = pattern;
      retry_text = text;
      continue;
    }
    const std::string_view got = take_character(text);
    if (!got.empty() && (got == wanted || (wanted == "_" && !escaped))) continue;
    if (!retry_pattern || retry_text.empty()) return false;
    take_character(retry_text);
    text = retry_text;
    pattern = *retry_pattern;
  }
  return true;
}

std::size_t arity(Op op) {
  if (op <= Op::kNull) return 0;
  if (op <= Op::kLike) return 1;
  if (op <= Op::kOr) return 2;
  return op == Op::kBetween ? 3 : 4;
}

Value evaluate(const Step& step, std::span<const Value> in, const Reading& reading) {
  switch (step.op) {
    case Op::kField:
      return reading.field(step.text);
    case Op::kNumber:
      return step.number;
    case Op::kText:
      return std::string_view(step.text);
    case Op::kTrue:
    case Op::kFalse:
      return step.op == Op::kTrue;
    case Op::kNull:
      break;
    case Op::kNegate:
      return finite(-number(in[0]));
    case Op::kNot:
      return std::holds_alternative<bool>(in[0]) ? Value(is(in[0], false)) : Value();
    case Op::kIsNull:
      return is_unknown(in[0]);
    case Op::kIn:
      return is_in(in[0], step);
    case Op::kLike:
      if (const auto* text = std::get_if<std::string_view>(in.data())) {
        return is_like(*text, step.text, step.escape);
      }
      return is_unknown(in[0]) ? Value() : Value(false);
    case Op::kAdd:
      return finite(number(in[0]) + number(in[1]));
    case Op::kSubtract:
      return finite(number(in[0]) - number(in[1]));
    case Op::kMultiply:
      return finite(number(in[0]) * number(in[1]));
    case Op::kDivide:
      return finite(number(in[0]) / number(in[1]));
    case Op::kEqual:
      return compare(in[0], in[1], std::equal_to<>());
    case Op::kNotEqual:
      return compare(in[0], in[1], std::not_equal_to<>());
    case Op::kLess:
      return compare(in[0], in[1], std::less<>());
    case Op::kLessOrEqual:
      return compare(in[0], in[1], std::less_equal<>());
    case Op::kGreater:
      return compare(in[0], in[1], std::greater<>());
    case Op::kGreaterOrEqual:
      return compare(in[0], in[1], std::greater_equal<>());
    case Op::kAnd:
    case Op::kOr:
      return connect(in[0], in[1], step.op == Op::kOr);
    case Op::kBetween:
      return connect(compare(in[0], in[1], std::greater_equal<>()),
                     compare(in[0], in[2], std::less_equal<>()), false);
    case Op::kDistance:
      return finite(distance_km(number(in[0]), number(in[1]), number(in[2]), number(in[3])));
  }
  return Null();
}

}  // namespace

Selector::Selector(std::string_view text) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
  program_ = std::make_shared<const SelectorProgram>(compile_selector(text));
}

bool Selector::matches(const Reading& reading) const {
  if (matches_everything()) return true;
  absl::InlinedVector<Value, 16> stack;
  for (const Step& step : program_->steps) {
    const std::size_t count = arity(step.op);
    const Value result = evaluate(step, {stack.end() - count, count}, reading);
    stack.resize(stack.size() - count);
    stack.push_back(result);
  }
  return is(stack.back(), true);
}

}  // namespace ldv
