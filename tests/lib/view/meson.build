view_test = executable(
  'view-test',
  'f1_test.cpp',
  'f2_test.cpp',
  'join_test.cpp',
  'merge_test.cpp',
  'notifier_test.cpp',
  'readings_test.cpp',
  'selector_test.cpp',
  'view_writer_test.cpp',
  'window_test.cpp',
  dependencies: [plain_model_dep, lib_test_dep],
  kwargs: test_executable_defaults,
)
test('view', view_test, kwargs: lib_test_defaults)
