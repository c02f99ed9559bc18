camsrc_test = executable(
  'camsrc-test',
  'camsrc_test.cpp',
  dependencies: [element_test_dep, test_server_dep],
  kwargs: test_executable_defaults,
)
test('camsrc', camsrc_test, kwargs: element_test_defaults)
