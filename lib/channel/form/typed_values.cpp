#include "channel/form/typed_values.h"

#include <cmath>

#include "channel/form/known_values.h"
#include "channel/form/titles.h"
#include "core/text.h"
#include "format/text_decoder.h"

namespace ldv::channel::form {
namespace {

constexpr std::size_t kLongestValue = 1000;
constexpr std::size_t kMostChoicesNamed = 12;
constexpr double kLargestWhole = 0x1p53;

[[noreturn]] void refuse_value(const Input& input, const std::string& fault) {
  throw Mistakes(input.label + ' ' + fault);
}

[[noreturn]] void refuse_kind(const Input& input, const std::string& text) {
  refuse_value(input,
               "must be " + std::string(hint_for(input)) + ", not " + format::excerpt(text) + ".");
}

bool is_in_range(Input::Kind kind, double number) {
  switch (kind) {
    case Input::Kind::kLatitude:
      return std::abs(number) <= 90;
    case Input::Kind::kLongitude:
      return std::abs(number) <= 180;
    case Input::Kind::kDistance:
      return number > 0;
    case Input::Kind::kWhole:
      return number == std::trunc(number) && std::abs(number) < kLargestWhole;
    default:
      return true;
  }
}

// 1,000 is a thousand in one country and one in the next. It is read only if the input rules one
// of them out. A point is a decimal point wherever there can be one.
store::Cell read_typed_number(const Input& input, const std::string& text) {
  std::string_view digits = text;
  if (input.kind == Input::Kind::kDistance && lower(digits).ends_with("km"))
    digits = trim(digits.substr(0, digits.size() - 2));
  const bool whole = input.kind == Input::Kind::kWhole;
  const std::optional<store::Cell> plain = store::read_number_cell(digits);
  if (whole && plain && std::holds_alternative<std::int64_t>(*plain)) return *plain;

  std::vector<double> readings;
  for (const auto mark : {format::DecimalMark::kPoint, format::DecimalMark::kComma}) {
    if (mark == format::DecimalMark::kComma && plain && !whole) break;
    const std::optional<double> number = format::read_cell_number(digits, mark);
    if (number && is_in_range(input.kind, *number) && !has(readings, *number))
      readings.push_back(*number);
  }
  if (readings.empty() || (digits.ends_with('%') && input.kind != Input::Kind::kNumber))
    refuse_kind(input, text);
  if (readings.size() > 1) {
    refuse_value(input, format::excerpt(text) + " can be read in two ways. Write " +
                            to_text(readings[0]) + " or " + to_text(readings[1]) + ".");
  }
  return whole ? store::Cell(static_cast<std::int64_t>(readings[0])) : plain.value_or(readings[0]);
}

store::Cell read_value(const Input& input, const std::string& text) {
  if (input.kind == Input::Kind::kText) return text;
  if (input.kind == Input::Kind::kFlag) {
    if (is_any(lower(text), {"yes", "true", "1"})) return true;
    if (is_any(lower(text), {"no", "false", "0"})) return false;
    refuse_kind(input, text);
  }
  if (input.kind != Input::Kind::kAny) return read_typed_number(input, text);
  if (text == "true" || text == "false") return text == "true";
  const bool is_number = format::json_number_length(text) == text.size();
  return is_number ? store::read_number_cell(text).value_or(text) : text;
}

[[noreturn]] void refuse_unknown_value(const Input& input, const std::string& text,
                                       const std::vector<Choice>& choices) {
  if (input.unknown == Input::Unknown::kRefused) {
    refuse_value(input, "must be one of your own " + title_of(input.refers->table->dataset.name) +
                            (choices.empty() ? ". Add one there first." : "."));
  }
  std::string named;
  for (std::size_t i = 0; i < std::min(choices.size(), kMostChoicesNamed); ++i)
    named += (i == 0 ? " There are " : ", ") + format::excerpt(choices[i].label);
  if (!named.empty()) named += choices.size() > kMostChoicesNamed ? " and more." : ".";
  refuse_value(input,
               format::excerpt(text) + " is not known, so it would match nothing." + named +
                   (choices.empty() ? " To use it all the same, put it in double quotes." : ""));
}

store::Cell read_known_value(const KnownValues& known, const Input& input,
                             const std::string& text) {
  if (auto found = known.find(text)) return *found;
  const bool insists = text.size() > 2 && text.starts_with('"') && text.ends_with('"');
  const std::string bare = insists ? text.substr(1, text.size() - 2) : text;
  if (auto found = insists ? known.find(bare) : std::nullopt) return *found;
  store::Cell value = read_value(input, bare);
  if (auto found = value != store::Cell(bare) ? known.find(value) : std::nullopt) return *found;
  if (input.unknown == Input::Unknown::kFine ||
      (input.unknown == Input::Unknown::kSuspect && (insists || known.is_empty()))) {
    return value;
  }
  refuse_unknown_value(input, bare, known.choices());
}

}  // namespace

std::string_view hint_for(const Input& input) {
  switch (input.kind) {
    case Input::Kind::kFlag:
      return "yes or no";
    case Input::Kind::kNumber:
      return "a number";
    case Input::Kind::kWhole:
      return "a whole number";
    case Input::Kind::kLatitude:
      return "a number from -90 to 90";
    case Input::Kind::kLongitude:
      return "a number from -180 to 180";
    case Input::Kind::kDistance:
      return "a number of km above 0";
    default:
      return "";
  }
}

Arguments read_typed(store::Database& database, const Offer& offer,
                     const std::function<std::string(const Input&)>& typed,
                     const std::string& address) {
  Arguments arguments;
  std::vector<Mistakes::Mistake> mistakes;
  for (const Input& input : offer.inputs) {
    const std::string text(trim(typed(input)));
    store::Cell& value = arguments.emplace_back();
    try {
      // What a person's record lacks is only known when the request is tried.
      const bool required = input.is_parameter() || offer.kind == Offer::Kind::kPublication;
      if (text.empty() && required && input.is_needed() && input.is_asked())
        refuse_value(input, "is missing.");
      if (text.size() > kLongestValue || format::has_control_character(text))
        refuse_value(input, "is too long, or is not text.");
      if (text.empty()) continue;
      value = input.known_in.empty()
                  ? read_value(input, text)
                  : read_known_value(KnownValues(database, input, address), input, text);
    } catch (const Mistakes& mistake) {
      mistakes.push_back({input.name, mistake.what()});
    }
  }
  if (!mistakes.empty()) throw Mistakes(std::move(mistakes));
  return arguments;
}

std::string describe(store::Database& database, const Offer& offer, const Arguments& arguments) {
  std::string text;
  for (std::size_t i = 0; i < std::min(offer.inputs.size(), arguments.size()); ++i) {
    const Input& input = offer.inputs[i];
    if (!input.is_asked() || std::holds_alternative<Null>(arguments[i])) continue;
    // People's own words are in quotes, so that they cannot pass for ours.
    const std::string label = KnownValues(database, input).label_of(arguments[i]);
    const bool quoted = !parse_number(label) && input.kind != Input::Kind::kFlag;
    text.append(text.empty() ? "" : ", ").append(input.label) += ": ";
    if (quoted) {
      store::append_json_cell(text, label);
    } else {
      text += label;
    }
    if (input.kind == Input::Kind::kDistance) text += " km";
  }
  return text;
}

}  // namespace ldv::channel::form
