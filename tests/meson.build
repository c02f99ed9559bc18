# Up to GCC 13 and LLVM 16, the runtime misreads thread-local storage that happens to start 16 bytes
# into a page, and its leak check crashes. Without intercept_tls_get_addr it still finds leaks.
test_env = environment({
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0',
  'GST_PLUGIN_PATH': meson.project_build_root() / 'plugins',
  'GST_REGISTRY': meson.project_build_root() / 'registry.bin',
  'G_SLICE': 'always-malloc',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})
if get_option('optimization') not in ['2', '3']
  test_env.set('CK_TIMEOUT_MULTIPLIER', '10')
endif
test_executable_defaults = {'override_options': lightly_optimised, 'build_by_default': false}

subdir('support')
if get_option('b_sanitize') == 'thread'
  test_env.set('TSAN_OPTIONS', 'halt_on_error=1:ignore_noninstrumented_modules=1')
  test_env.set('LD_PRELOAD', 'libtsan.so.2', glib_locks.full_path())
endif
lib_test_defaults = {'env': test_env, 'protocol': 'tap', 'timeout': 1200, 'suite': 'lib'}
element_test_defaults = lib_test_defaults + {'suite': 'elements', 'depends': plugins}

subdir('lib/core')
subdir('lib/view')
subdir('lib/format')
subdir('elements/base')
subdir('elements/application')
if get_option('camera').allowed()
  subdir('lib/camera')
  subdir('elements/camera')
endif
subdir('elements/format')
if get_option('vision').allowed()
  subdir('lib/vision')
  subdir('lib/simulation')
  subdir('elements/vision')
  subdir('bench')
endif
if with_http
  subdir('lib/http')
endif
subdir('elements/model')
if get_option('alert').allowed()
  subdir('lib/delivery')
  subdir('lib/alert')
  subdir('elements/alert')
endif
if get_option('camera').allowed() and get_option('vision').allowed() and get_option('alert').allowed()
  subdir('elements/rules')
endif
if get_option('mqtt').allowed()
  subdir('lib/mqtt')
endif
if get_option('store').allowed()
  subdir('lib/store')
  subdir('elements/store')
endif
if get_option('network').allowed()
  subdir('elements/network')
endif
if with_server
  subdir('lib/server')
  subdir('elements/server')
endif
if with_channels
  subdir('lib/channel')
endif
if with_cluster
  subdir('lib/cluster')
endif
if with_server and with_channels and with_cluster and get_option('alert').allowed()
  subdir('fuzz')
endif
