camera_test = executable(
  'camera-test',
  'catalog_test.cpp',
  'fleet_test.cpp',
  'folder_test.cpp',
  'roster_test.cpp',
  'schedule_test.cpp',
  'streams_test.cpp',
  dependencies: [lib_test_dep, camera_dep, http_server_dep],
  kwargs: test_executable_defaults,
)
test('camera', camera_test, kwargs: lib_test_defaults)
