gstldv_lib = shared_library(
  'gstldv-1.0',
  'element.cpp',
  'element_type.cpp',
  'filter.cpp',
  'handles.cpp',
  'live_clock.cpp',
  'multi_input.cpp',
  'outlet.cpp',
  'sink.cpp',
  'source.cpp',
  'streams.cpp',
  'timer.cpp',
  include_directories: root_include,
  dependencies: [gst_dep, gst_base_dep, threads_dep, view_dep],
  soversion: 0,
  install: true,
)
gstldv_dep = declare_dependency(
  link_with: gstldv_lib,
  include_directories: root_include,
  dependencies: [gst_dep, gst_base_dep, threads_dep, view_dep],
)
