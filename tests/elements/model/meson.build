model_test = executable(
  'model-test',
  'client.cpp',
  'lifecycle_test.cpp',
  'live_test.cpp',
  'recorded_test.cpp',
  dependencies: [plain_model_dep, element_test_dep, dependency('nlohmann_json')],
  kwargs: test_executable_defaults,
)
test('model', model_test, kwargs: element_test_defaults)
