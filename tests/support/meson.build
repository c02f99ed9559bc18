check_dep = dependency('check', version: '>= 0.15', include_type: 'system')
runner_lib = static_library(
  'test-runner',
  'test.cpp',
  include_directories: root_include,
  dependencies: check_dep,
)

# For the tests of lib/, which never see GStreamer.
lib_test_dep = declare_dependency(
  link_with: [static_library('lib-test', 'lib_main.cpp', include_directories: root_include), runner_lib],
  include_directories: root_include,
  dependencies: check_dep,
)

# Check comes before gst-check, which exports an older copy of it.
element_test_deps = [
  check_dep,
  gstldv_dep,
  dependency('gstreamer-app-1.0', kwargs: gst_defaults),
  dependency('gstreamer-check-1.0', kwargs: gst_defaults),
]
element_test_lib = static_library(
  'element-test',
  'element_main.cpp',
  'pipeline.cpp',
  dependencies: element_test_deps,
)
element_test_dep = declare_dependency(
  link_with: [element_test_lib, runner_lib],
  dependencies: element_test_deps,
)

gio_dep = dependency('gio-2.0', include_type: 'system')
test_server_dep = declare_dependency(
  link_with: static_library(
    'http-server',
    'http_server.cpp',
    include_directories: root_include,
    dependencies: [gio_dep, threads_dep],
  ),
  dependencies: [gio_dep, threads_dep],
)

plain_model_dep = declare_dependency(
  link_with: static_library(
    'plain-model',
    'plain_model.cpp',
    'plain_operators.cpp',
    'view_log.cpp',
    include_directories: root_include,
    dependencies: view_dep,
    kwargs: test_executable_defaults,
  ),
  dependencies: view_dep,
)

glib_locks = shared_library(
  'glib-locks',
  'glib_locks.c',
  dependencies: dependency('glib-2.0', include_type: 'system'),
  override_options: ['b_sanitize=none', 'b_lundef=false'],
  build_by_default: get_option('b_sanitize') == 'thread',
)

shared_library('stuck-disk', 'stuck_disk.c', override_options: ['b_sanitize=none'])
