http_test = executable(
  'http-test',
  'http_client_test.cpp',
  'url_test.cpp',
  get_option('network').allowed() ? 'port_test.cpp' : [],
  dependencies: [lib_test_dep, get_option('network').allowed() ? http_server_dep : http_dep, test_server_dep],
  kwargs: test_executable_defaults,
)
test('http', http_test, kwargs: lib_test_defaults)
