store_sink_test = executable(
  'store-sink-test',
  'store_sink_test.cpp',
  dependencies: [element_test_dep, store_dep],
  kwargs: test_executable_defaults,
)
test('store-sink', store_sink_test, kwargs: element_test_defaults)
