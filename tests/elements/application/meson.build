application_test = executable(
  'application-test',
  'structure_sources_test.cpp',
  dependencies: element_test_dep,
  kwargs: test_executable_defaults,
)
test('application', application_test, kwargs: element_test_defaults)
