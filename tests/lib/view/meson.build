view_test = executable(
  'view-test',
  'f1/f1_test.cpp',
  'f2/f2_test.cpp',
  'join_test.cpp',
  'merge_test.cpp',
  'notifier_test.cpp',
  'readings_test.cpp',
  'selector/selector_test.cpp',
  'timeline_test.cpp',
  'view_writer_test.cpp',
  'window/window_test.cpp',
  dependencies: [plain_model_dep, lib_test_dep, simulated_sensors_dep],
  kwargs: test_executable_defaults,
)
test('view', view_test, kwargs: lib_test_defaults)
