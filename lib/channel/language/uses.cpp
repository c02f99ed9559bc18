#include "channel/language/uses.h"

#include <algorithm>
#include "channel/language/dialect.h"
#include "channel/language/select.h"
#include "core/text.h"

namespace ldv::channel {
namespace {

using Use = Parameter::Use;

bool compares(const Token& token) {
  return token.is_any({"=", "==", "<", "<=", ">", ">=", "<>", "!="});
}

bool computes(const Token& token) { return token.is_any({"+", "-", "*", "/", "%"}); }

Use use_of_field(const Token& name, std::span<const store::DeclaredField> fields) {
  for (const store::DeclaredField& field : fields) {
    if (!name.names(field.name)) continue;
    if (field.type == store::FieldType::kString) return Use::kText;
    if (field.type == store::FieldType::kInteger || field.type == store::FieldType::kDouble) {
      return Use::kNumber;
    }
  }
  return Use::kAny;
}

// For each token: what it is to the distance that it is an argument of, or is compared with.
std::vector<Use> places_in_distances(TokenSpan query) {
  std::vector<Use> uses(query.size() + 1, Use::kAny);
  for (std::size_t i = 0; i + 1 < query.size(); ++i) {
    if (!query[i].is(kDistanceFunction)) continue;
    std::size_t first = i;
    std::size_t end = after(query, i + 1);
    bool is_latitude = false;
    for (const TokenSpan argument : arguments_of(query.subspan(i, end - i), kDistanceFunction)) {
      is_latitude = !is_latitude;
      if (argument.size() != 1) continue;
      uses[argument.data() - query.data()] = is_latitude ? Use::kLatitude : Use::kLongitude;
    }
    for (; token_at(query, first - 1).is("(") && token_at(query, end).is(")"); ++end) --first;
    if (compares(token_at(query, end))) uses[end + 1] = Use::kDistance;
    if (first >= 2 && compares(query[first - 1])) uses[first - 2] = Use::kDistance;
  }
  return uses;
}

Use use_at(TokenSpan query, std::size_t i, Use in_distance,
           std::span<const store::DeclaredField> fields) {
  const Token& before = token_at(query, i - 1);
  const Token& next = token_at(query, i + 1);
  if (computes(before) || computes(next) || before.is_any({"limit", "offset"})) return Use::kNumber;
  if (before.is_any({"like", "glob", "||"}) || next.is_any({"like", "glob", "||"}))
    return Use::kText;
  if (in_distance != Use::kAny) return in_distance;
  if (compares(before)) return use_of_field(token_at(query, i - 2), fields);
  if (!compares(next)) return Use::kAny;
  return use_of_field(token_at(query, token_at(query, i + 3).is(".") ? i + 4 : i + 2), fields);
}

Use merged(Use a, Use b) {
  if (a == b) return a;
  return a == Use::kText || b == Use::kText ? Use::kText : Use::kNumber;
}

}  // namespace

void find_uses(TokenSpan query, std::span<const store::DeclaredField> fields,
               std::span<Parameter> parameters) {
  const std::vector<Use> in_distances = places_in_distances(query);
  std::vector<bool> seen(parameters.size());
  for (std::size_t i = 0; i < query.size(); ++i) {
    if (query[i].kind != Token::Kind::kParameter) continue;
    const std::size_t index = parameter_index(query[i]);
    const Use use = use_at(query, i, in_distances[i], fields);
    parameters[index].use = seen[index] ? merged(parameters[index].use, use) : use;
    seen[index] = true;
  }
}

bool reads_clock(TokenSpan query) {
  for (std::size_t i = 0; i < query.size(); ++i) {
    if (is_keyword_at(query, i, {"current_date", "current_time", "current_timestamp"})) return true;
    if (!query[i].is_any({"date", "time", "datetime", "julianday", "unixepoch", "strftime"}) ||
        !token_at(query, i + 1).is("(")) {
      continue;
    }
    const std::size_t end = closing(query, i + 1);
    std::size_t time = i + 2;
    if (query[i].is("strftime")) {
      while (time < end && !query[time].is(",")) time = after(query, time);
      ++time;
    }
    // A time that is left out is the present.
    if (time >= end || lower(query[time].name()).starts_with("subsec")) return true;
  }
  // It may reach its function through a LET or a CASE.
  return std::ranges::any_of(query, [](const Token& token) {
    return token.kind != Token::Kind::kWord && lower(token.name()) == "now";
  });
}

}  // namespace ldv::channel
