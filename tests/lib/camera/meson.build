camera_test = executable(
  'camera-test',
  'catalog/catalog_test.cpp',
  'polling/fleet_test.cpp',
  'polling/schedule_test.cpp',
  'polling/streams_test.cpp',
  'recording/folder_test.cpp',
  'recording/pruner_test.cpp',
  'roster_test.cpp',
  dependencies: [lib_test_dep, camera_dep, test_server_dep],
  kwargs: test_executable_defaults,
)
test('camera', camera_test, kwargs: lib_test_defaults)
