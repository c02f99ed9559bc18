view_test = executable(
  'view-test',
  'readings_test.cpp',
  'selector_test.cpp',
  'view_writer_test.cpp',
  dependencies: [lib_test_dep, view_dep],
  kwargs: test_executable_defaults,
)
test('view', view_test, kwargs: lib_test_defaults)
