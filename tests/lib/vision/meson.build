vision_test = executable(
  'vision-test',
  'decode_test.cpp',
  'drawn_road.cpp',
  'kernels_test.cpp',
  'picture_faults_test.cpp',
  'resample_test.cpp',
  'scene_memory_test.cpp',
  'scene_test.cpp',
  'zones_test.cpp',
  dependencies: [lib_test_dep, vision_dep, simulation_dep],
  kwargs: test_executable_defaults,
)
test('vision', vision_test, kwargs: lib_test_defaults)

sensor_test = executable(
  'sensor-test',
  'drawn_road.cpp',
  'filmed_road.cpp',
  'motion_kernels_test.cpp',
  'sensor_array_test.cpp',
  'sensor_test.cpp',
  'video_meter_test.cpp',
  dependencies: [lib_test_dep, sensor_dep, simulation_dep],
  kwargs: test_executable_defaults,
)
test('sensor', sensor_test, kwargs: lib_test_defaults)
