server_test = executable(
  'server-test',
  'hub_test.cpp',
  'sources_test.cpp',
  dependencies: [lib_test_dep, plain_model_dep, server_dep, dependency('nlohmann_json')],
  kwargs: test_executable_defaults,
)
test('server', server_test, kwargs: lib_test_defaults)
