server_sink_test = executable(
  'server-sink-test',
  'server_sink_test.cpp',
  dependencies: [element_test_dep, http_dep],
  kwargs: test_executable_defaults,
)
test('server-sink', server_sink_test, kwargs: element_test_defaults)
