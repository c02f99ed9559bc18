rules_test = executable(
  'rules-test',
  'monitor.cpp',
  'monitor_test.cpp',
  'pipelines_test.cpp',
  'walk_test.cpp',
  dependencies: [element_test_dep, test_server_dep],
  kwargs: test_executable_defaults,
)
test('rules', rules_test, kwargs: element_test_defaults)
