delivery_test = executable(
  'delivery-test',
  'backlog_test.cpp',
  'spool_test.cpp',
  dependencies: [lib_test_dep, delivery_dep, plain_model_dep],
  kwargs: test_executable_defaults,
)
test('delivery', delivery_test, kwargs: lib_test_defaults)
