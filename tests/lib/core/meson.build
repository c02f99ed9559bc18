core_test = executable(
  'core-test',
  'archive_test.cpp',
  'backoff_test.cpp',
  'blocking_queue_test.cpp',
  'picture_type_test.cpp',
  'retention_test.cpp',
  'tally_test.cpp',
  'thread_pool_test.cpp',
  dependencies: [lib_test_dep, core_dep],
  kwargs: test_executable_defaults,
)
test('core', core_test, kwargs: lib_test_defaults)
