alert_test = executable(
  'alert-test',
  'baseline_test.cpp',
  'journal_test.cpp',
  'tracker_test.cpp',
  'webhook_bodies_test.cpp',
  dependencies: [lib_test_dep, alert_dep, plain_model_dep],
  kwargs: test_executable_defaults,
)
test('alert', alert_test, kwargs: lib_test_defaults)
