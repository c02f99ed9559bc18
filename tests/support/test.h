// Tests on Check. Each runs in a process of its own, and the tests of one file are a suite.
//
// CK_RUN_SUITE=window_test and CK_RUN_CASE=name pick tests; CK_FORK=no suits a debugger.
#pragma once

#include <cmath>
#include <filesystem>
#include <functional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

namespace ldv::test {

enum class Needs { kNothing, kData };

bool add_test(const char* name, void (*body)(), const char* file, int line, Needs needs) noexcept;
[[noreturn]] void fail(const char* file, int line, const std::string& message);
// Runs `body`, which must throw an exception whose message contains `part`.
void expect_error(const char* file, int line, const std::function<void()>& body,
                  std::string_view part);

// Shown with any failure from here on: the seed of a property test, the case of a table.
void set_context(const std::string& context);
// The folder that LDV_DATA names.
std::filesystem::path data_folder();
// An empty folder for this test, removed after the run.
std::filesystem::path scratch_folder();
// Runs every test, and prints the results as TAP.
int run_tests();

template <typename T>
std::string show(const T& value) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (std::is_enum_v<T>) {
    text << static_cast<long>(value);
  } else if constexpr (requires { text << value; }) {
    text << value;
  } else if constexpr (requires { value.name(); }) {
    text << value.name();
  } else if constexpr (requires { value.has_value(); }) {
    text << (value.has_value() ? show(*value) : "none");
  } else if constexpr (requires { value.second; }) {
    text << show(value.first) << ": " << show(value.second);
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& item : value) text << '[' << show(item) << ']';
  } else {
    text << "(a value)";
  }
  return text.str();
}

template <typename A, typename B>
void expect_equal(const char* file, int line, const char* what, const A& actual, const B& wanted) {
  if (actual == wanted) return;
  fail(file, line, std::string(what) + " is " + show(actual) + ", not " + show(wanted));
}

inline void expect_near(const char* file, int line, const char* what, double actual, double wanted,
                        double tolerance) {
  if (std::abs(actual - wanted) <= tolerance) return;
  expect_equal(file, line, what, actual, wanted);
}

inline void expect_true(const char* file, int line, const char* what, bool holds) {
  if (!holds) fail(file, line, std::string(what) + " does not hold");
}

}  // namespace ldv::test

#define LDV_DEFINE_TEST(name, needs)                                                       \
  void name();                                                                             \
  const bool name##_added = ::ldv::test::add_test(#name, name, __FILE__, __LINE__, needs); \
  void name()

// Use them inside an unnamed namespace. A DATA_TEST is skipped when LDV_DATA is unset.
#define TEST(name) LDV_DEFINE_TEST(name, ::ldv::test::Needs::kNothing)
#define DATA_TEST(name) LDV_DEFINE_TEST(name, ::ldv::test::Needs::kData)

#define EXPECT(...) \
  ::ldv::test::expect_true(__FILE__, __LINE__, #__VA_ARGS__, static_cast<bool>(__VA_ARGS__))
#define EXPECT_EQ(actual, ...) \
  ::ldv::test::expect_equal(__FILE__, __LINE__, #actual, actual, __VA_ARGS__)
#define EXPECT_NEAR(actual, wanted, tolerance) \
  ::ldv::test::expect_near(__FILE__, __LINE__, #actual, actual, wanted, tolerance)
#define EXPECT_ERROR(expression, part) \
  ::ldv::test::expect_error(           \
      __FILE__, __LINE__, [&] { static_cast<void>(expression); }, part)
