vision_elements_test = executable(
  'vision-elements-test',
  'congestion_test.cpp',
  'film.cpp',
  'pass_through_test.cpp',
  'regions_test.cpp',
  dependencies: [element_test_dep, gst_video_dep],
  kwargs: test_executable_defaults,
)
test('vision-elements', vision_elements_test, kwargs: element_test_defaults)
