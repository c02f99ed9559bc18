network_test = executable(
  'network-test',
  'listen_src_test.cpp',
  'poll_src_test.cpp',
  dependencies: [element_test_dep, test_server_dep, gio_dep, http_dep],
  kwargs: test_executable_defaults,
)
test('network', network_test, kwargs: element_test_defaults)
