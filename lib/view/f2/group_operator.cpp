#include "view/f2/group_operator.h"

#include <cmath>
#include <limits>

#include "view/f2/reductions.h"
#include "view/f2/selections.h"
#include "view/operator_text.h"

namespace ldv {
namespace {

// K, or P%. The percentage is taken as the decimal that was written: as a double, 7 % of 100 is
// more than 7.
f2::Share share_of(const OperatorText& text) {
  constexpr const char* kWanted = "a whole number from 1, or a percentage above 0 and up to 100,";
  constexpr double kParts = 1e7;  // Of one per cent.
  const std::string_view argument = text.argument();
  if (!argument.ends_with('%')) return {text.count(kWanted)};
  const double parts =
      std::round(parse_number(argument.substr(0, argument.size() - 1)).value_or(0) * kParts);
  if (parts < 1 || parts > 100 * kParts) text.refuse(kWanted);
  return {static_cast<std::uint64_t>(parts), static_cast<std::uint64_t>(100 * kParts)};
}

}  // namespace

F2Operator make_f2_operator(std::string_view op, double hysteresis, const CustomOperators& custom) {
  using enum f2::Direction;
  using enum f2::Total;
  using Text = const OperatorText&;
  constexpr double kAnything = -std::numeric_limits<double>::infinity();
  std::vector<OperatorEntry<F2Operator>> table = {
      {"all", "", [&](Text) { return f2::beyond(kHighest, kAnything, 0); }},
      {"top", ":K", [&](Text text) { return f2::ranked(kHighest, share_of(text), hysteresis); }},
      {"bottom", ":K", [&](Text text) { return f2::ranked(kLowest, share_of(text), hysteresis); }},
      {"max", "", [&](Text) { return f2::ranked(kHighest, {1}, hysteresis); }},
      {"min", "", [&](Text) { return f2::ranked(kLowest, {1}, hysteresis); }},
      {"above", ":X", [&](Text text) { return f2::beyond(kHighest, text.number(), hysteresis); }},
      {"below", ":X", [&](Text text) { return f2::beyond(kLowest, text.number(), hysteresis); }},
      {"average", "", [](Text) { return f2::total(kAverage); }},
      {"sum", "", [](Text) { return f2::total(kSum); }},
      {"count", "", [](Text) { return f2::total(kCount); }},
      {"fuse", "", [](Text) { return f2::total(kFuse); }},
  };
  for (const auto& entry : custom.f2) {
    table.push_back({entry.first, kAnyArgument,
                     [&](Text text) { return f2::custom(entry.second(text.argument())); }});
  }
  return make_operator(table, op);
}

}  // namespace ldv
