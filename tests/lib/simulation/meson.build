simulation_test = executable(
  'simulation-test',
  'traffic_test.cpp',
  dependencies: [lib_test_dep, simulation_dep],
  kwargs: test_executable_defaults,
)
test('simulation', simulation_test, kwargs: lib_test_defaults)
