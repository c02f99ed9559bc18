base_test = executable(
  'base-test',
  'element_test.cpp',
  dependencies: element_test_dep,
  kwargs: test_executable_defaults,
)
test('base', base_test, kwargs: element_test_defaults)
