mqtt_test = executable(
  'mqtt-test',
  'home_assistant_test.cpp',
  'retained_sources_test.cpp',
  dependencies: [lib_test_dep, mqtt_dep],
  kwargs: test_executable_defaults,
)
test('mqtt', mqtt_test, kwargs: lib_test_defaults)
