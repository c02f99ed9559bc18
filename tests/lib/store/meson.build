store_test = executable(
  'store-test',
  'history_test.cpp',
  'past_test.cpp',
  dependencies: [lib_test_dep, store_dep],
  kwargs: test_executable_defaults,
)
test('store', store_test, kwargs: lib_test_defaults)
