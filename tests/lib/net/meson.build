net_test = executable(
  'net-test',
  'http_client_test.cpp',
  'url_test.cpp',
  dependencies: [lib_test_dep, net_dep, http_server_dep],
  kwargs: test_executable_defaults,
)
test('net', net_test, kwargs: lib_test_defaults)
