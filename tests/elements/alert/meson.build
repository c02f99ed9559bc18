alert_elements_test = executable(
  'alert-elements-test',
  'alert_test.cpp',
  dependencies: element_test_dep,
  kwargs: test_executable_defaults,
)
test('alert-elements', alert_elements_test, kwargs: element_test_defaults)
