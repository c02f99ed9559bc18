vision_test = executable(
  'vision-test',
  'drawn_road.cpp',
  'image/decode_test.cpp',
  'image/kernels_test.cpp',
  'image/model_test.cpp',
  'image/network_test.cpp',
  'image/resample_test.cpp',
  'image/zones_test.cpp',
  'stills/picture_faults_test.cpp',
  'stills/scene_memory_test.cpp',
  'stills/scene_test.cpp',
  dependencies: [lib_test_dep, vision_dep, simulation_dep],
  kwargs: test_executable_defaults,
)
test('vision', vision_test, kwargs: lib_test_defaults)

sensor_test = executable(
  'sensor-test',
  'drawn_road.cpp',
  'filmed_road.cpp',
  'sensor/sensor_array_test.cpp',
  'sensor/sensor_test.cpp',
  'tracking/traffic_test.cpp',
  'video/motion_kernels_test.cpp',
  'video/vehicle_speeds_test.cpp',
  'video/video_meter_test.cpp',
  dependencies: [lib_test_dep, sensor_dep, simulation_dep],
  kwargs: test_executable_defaults,
)
sensor_env = test_env
if get_option('b_sanitize') == 'thread'
  # Only the array has threads, and the hours of video in the rest are slow to check.
  sensor_env.set('CK_RUN_SUITE', 'sensor_array_test')
endif
test('sensor', sensor_test, kwargs: lib_test_defaults + {'env': sensor_env})
