#include "tests/support/test.h"

#include <check.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>

#undef fail  // Check's own, deprecated.

namespace ldv::test {
namespace {

namespace fs = std::filesystem;

// Only a test that hangs takes this long, even under a sanitizer on a busy machine.
constexpr double kTimeoutSeconds = 60;
constexpr double kDataTimeoutSeconds = 600;
constexpr std::size_t kMaxMessage = 3000;

struct Test {
  TTest check;
  void (*body)();
  Needs needs;
};

std::deque<Test>& tests() {
  static std::deque<Test> all;
  return all;
}

std::string context_text;
fs::path scratch_root;
int running_test = 0;

const char* data_variable() {
  const char* folder = std::getenv("LDV_DATA");
  return folder != nullptr && *folder != '\0' ? folder : nullptr;
}

// Check passes a loop index, which here says which test to run.
void run_one(int index) {
  const Test& test = tests().at(index);
  running_test = index;
  try {
    test.body();
  } catch (const std::exception& error) {
    fail(test.check.file, test.check.line, std::string("unexpected exception: ") + error.what());
  }
}

// Prints a TAP line per result, and returns their number.
int report(SRunner* runner, int printed) {
  TestResult** results = srunner_results(runner);
  for (int i = 0; i < srunner_ntests_run(runner); ++i) {
    const bool passed = tr_rtype(results[i]) == CK_PASS;
    std::cout << (passed ? "ok " : "not ok ") << ++printed << ' ' << tr_tcname(results[i]) << '\n';
    if (passed) continue;
    const char* file = tr_lfile(results[i]);
    std::cerr << (file != nullptr ? file : "?") << ':' << tr_lno(results[i]) << ": "
              << tr_tcname(results[i]) << ": " << tr_msg(results[i]) << '\n';
  }
  std::free(results);
  return printed;
}

}  // namespace

bool add_test(const char* name, void (*body)(), const char* file, int line, Needs needs) noexcept {
  tests().push_back({{name, run_one, file, line}, body, needs});
  return true;
}

void fail(const char* file, int line, const std::string& message) {
  const std::string text = (context_text + message).substr(0, kMaxMessage);
  _ck_assert_failed(file, line, "failed", "%s", text.c_str());
  std::abort();
}

void expect_error(const char* file, int line, const std::function<void()>& body,
                  std::string_view part) {
  std::string message = "no error";
  try {
    body();
  } catch (const std::exception& error) {
    message = error.what();
    if (message.find(part) != std::string::npos) return;
  }
  fail(file, line, "expected an error with \"" + std::string(part) + "\", got: " + message);
}

void set_context(const std::string& context) { context_text = "(" + context + ") "; }

fs::path data_folder() { return data_variable(); }

fs::path scratch_folder() {
  fs::path folder = scratch_root / std::to_string(running_test);
  fs::create_directories(folder);
  return folder;
}

int run_tests() {
  scratch_root = fs::temp_directory_path() / ("ldv-test-" + std::to_string(getpid()));
  fs::remove_all(scratch_root);
  SRunner* runner = srunner_create(nullptr);
  std::map<std::string, Suite*> suites;
  std::string skipped;
  int printed = 0;
  for (int index = 0; index < static_cast<int>(tests().size()); ++index) {
    const Test& test = tests()[index];
    if (test.needs == Needs::kData && data_variable() == nullptr) {
      skipped += "ok " + std::to_string(++printed) + ' ' + test.check.name +
                 " # SKIP LDV_DATA is not set\n";
      continue;
    }
    const auto [suite, is_new] = suites.try_emplace(fs::path(test.check.file).stem());
    if (is_new) srunner_add_suite(runner, suite->second = suite_create(suite->first.c_str()));
    TCase* test_case = tcase_create(test.check.name);
    tcase_set_timeout(test_case,
                      test.needs == Needs::kData ? kDataTimeoutSeconds : kTimeoutSeconds);
    tcase_add_loop_test(test_case, &test.check, index, index + 1);
    suite_add_tcase(suite->second, test_case);
  }
  srunner_run_all(runner, CK_SILENT);
  std::cout << skipped;
  printed = report(runner, printed);
  std::cout << "1.." << printed << '\n';
  const int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  fs::remove_all(scratch_root);
  return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace ldv::test
