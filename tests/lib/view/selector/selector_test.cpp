#include "view/selector/selector.h"

#include <optional>
#include <random>
#include <regex>

#include "tests/support/test.h"

namespace ldv {
namespace {

// "true", "false" or "unknown", told apart by whether the condition or its negation matches.
std::string truth(const std::string& condition, const Reading& reading) {
  if (Selector(condition).matches(reading)) return "true";
  return Selector("NOT (" + condition + ")").matches(reading) ? "false" : "unknown";
}

TEST(conditions_follow_sql) {
  AttributesBuilder attributes;
  attributes.add("city", "Töölö's").add("open", true).add("pos.lat", 47.6).add("pos.lon", -122.3);
  attributes.add("lane count", 4.0).add("note", "50%_off").add("android", 1.0).add("nil", Null());
  const Reading reading{"007", 12, 5 * kSecond, 0.5, attributes.view()};

  const std::pair<const char*, const char*> cases[] = {
      {"source = '007' and seq = 12 AND time = 5 And value = .5", "true"},
      {"source = 7", "false"},
      {"source <> 7", "false"},
      {"city = 'Töölö''s'", "true"},
      {"city LIKE 'T__l_%'", "true"},
      {"city NOT LIKE 't%'", "true"},
      {"note LIKE '50!%!_o%' ESCAPE '!'", "true"},
      {"note LIKE '5!%%' ESCAPE '!'", "false"},
      {"open", "true"},
      {"open = FALSE", "false"},
      {"android=1", "true"},
      {"`lane count` IN (-1, 4, 'x')", "true"},
      {"`lane count` NOT IN (3, NULL)", "unknown"},
      {"1 + 2 * 3 = 7 AND (1 + 2) * 3 = 9 AND 8 / 4 / 2 = 1 AND 3-1 - -1 = 3", "true"},
      {"-value = -5e-1", "true"},
      {"value / 0 > 1", "unknown"},
      {"value BETWEEN 0.5 AND 1 AND value NOT BETWEEN 0 AND 0.4", "true"},
      {"missing = 1", "unknown"},
      {"missing = 1 OR open", "true"},
      {"missing = 1 AND NOT open", "false"},
      {"missing IS NULL AND nil IS NULL AND city IS NOT NULL AND distance IS NULL", "true"},
      {"TRUE OR FALSE AND FALSE", "true"},
      {"distance(pos.lat, pos.lon, 48.6, -122.3) BETWEEN 111.195 AND 111.196", "true"},
      {"distance(lat, lon, 0, 0) < 5", "unknown"},
  };
  for (const auto& [condition, wanted] : cases) {
    test::set_context(condition);
    EXPECT_EQ(truth(condition, reading), wanted);
  }
  EXPECT(Selector(" ").matches(reading));
}

TEST(an_error_points_at_the_column) {
  EXPECT_ERROR(Selector("a = = 1"), "column 5, expected a name");
  EXPECT_ERROR(Selector("ö > 1 AND"), "\n  ö > 1 AND\n           ^");
  EXPECT_ERROR(Selector("city = \"Oslo\""), "single quotes");
  EXPECT_ERROR(Selector("city = 'Oslo"), "column 13, expected the closing quote");
  EXPECT_ERROR(Selector("(a = 1"), "column 7, expected )");
  EXPECT_ERROR(Selector("a IN (1 2)"), "column 9, expected a comma");
  EXPECT_ERROR(Selector("a BETWEEN 1 OR 2"), "column 13, expected AND");
  EXPECT_ERROR(Selector("a = 1 b"), "column 7");
  EXPECT_ERROR(Selector("distance(a, b) < 1"), "four arguments");
  EXPECT_ERROR(Selector("a + 1"), "expected a comparison");
  EXPECT_ERROR(Selector("a > 1e999"), "out of range");
  EXPECT_ERROR(Selector("a LIKE 'x' ESCAPE 'ab'"), "one character");
  EXPECT_ERROR(Selector(std::string(1'000'000, '(')), "nested more than 100");
  EXPECT_ERROR(Selector(std::string(1'000'000, '-')), "nested more than 100");
}

// Makes random expressions together with their values, which it works out on the way.
class Expressions {
 public:
  template <typename T>
  struct Made {
    std::string text;
    std::optional<T> value;
  };

  explicit Expressions(unsigned seed) : random_(seed), a_(pick(5)), text_(letters("ab", 6)) {
    attributes_.add("a", a_).add("t", text_);
  }

  Reading reading() const { return {.source = "s", .attributes = attributes_.view()}; }

  Made<bool> condition(int depth) {
    const int kind = pick(depth > 0 ? 8 : 5);
    if (kind < 4) return predicate(kind);
    if (kind == 4) return like();
    const auto a = condition(depth - 1);
    if (kind == 5) return {"NOT (" + a.text + ")", a.value ? std::optional(!*a.value) : a.value};
    const auto b = condition(depth - 1);
    // With false < unknown < true, AND is the lesser and OR the greater.
    const auto rank = [](std::optional<bool> value) { return value ? 2 * int{*value} : 1; };
    const bool first = (rank(a.value) < rank(b.value)) == (kind == 6);
    return {"(" + a.text + (kind == 6 ? " AND " : " OR ") + b.text + ")",
            first ? a.value : b.value};
  }

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }

  std::string letters(const std::string& alphabet, int longest) {
    std::string text(pick(longest), ' ');
    for (char& c : text) c = alphabet[pick(static_cast<int>(alphabet.size()))];
    return text;
  }

  Made<double> number(int depth) {
    const int kind = pick(depth > 0 ? 12 : 8);
    if (kind == 0) return {"missing", std::nullopt};
    if (kind < 3) return {"a", a_};
    if (kind < 8) return {std::to_string(kind - 4), kind - 4};
    const auto a = number(depth - 1);
    const auto b = number(depth - 1);
    const std::string text = "(" + a.text + "+-*/"[kind - 8] + b.text + ")";
    if (!a.value || !b.value || (kind == 11 && *b.value == 0)) return {text, std::nullopt};
    const double x = *a.value;
    const double y = *b.value;
    return {text, std::array{x + y, x - y, x * y, x / y}.at(kind - 8)};
  }

  Made<bool> predicate(int kind) {
    const auto a = number(2);
    if (kind == 0) return {a.text + " IS NULL", !a.value};
    const auto known = [](bool all, bool value) {
      return all ? std::optional(value) : std::nullopt;
    };
    const double x = a.value.value_or(0);
    if (kind == 1) return {a.text + " IN (0, 2)", known(a.value.has_value(), x == 0 || x == 2)};
    if (kind == 2) {
      return {a.text + " NOT BETWEEN 0 AND 2", known(a.value.has_value(), x < 0 || x > 2)};
    }
    const auto b = number(2);
    const double y = b.value.value_or(0);
    const int which = pick(6);
    return {
        a.text + std::array{"=", "<>", "<", "<=", ">", ">="}.at(which) + b.text,
        known(a.value && b.value, std::array{x == y, x != y, x<y, x <= y, x> y, x >= y}.at(which))};
  }

  Made<bool> like() {
    const std::string pattern = letters("ab%%_", 6);
    std::string expression;
    for (const char c : pattern) expression += c == '%' ? ".*" : std::string(1, c == '_' ? '.' : c);
    return {"t LIKE '" + pattern + "'", std::regex_match(text_, std::regex(expression))};
  }

  std::mt19937 random_;
  double a_;
  std::string text_;
  AttributesBuilder attributes_;
};

TEST(random_conditions_have_the_value_that_they_were_made_with) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Expressions expressions(seed);
    const auto [text, value] = expressions.condition(static_cast<int>(seed % 4));
    test::set_context(text);
    EXPECT_EQ(truth(text, expressions.reading()), !value ? "unknown" : *value ? "true" : "false");
  }
}

}  // namespace
}  // namespace ldv
