format_elements_test = executable(
  'format-elements-test',
  'parse_enc_test.cpp',
  dependencies: element_test_dep,
  kwargs: test_executable_defaults,
)
test('format-elements', format_elements_test, kwargs: element_test_defaults)
