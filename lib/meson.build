lib_include = include_directories('.', '../include')
lib_defaults = {
  'include_directories': lib_include,
  'implicit_include_directories': false,  # Or core/time.h would hide <time.h>.
  'gnu_symbol_visibility': 'inlineshidden',
}

subdir('core')
subdir('view')
subdir('format')
if with_http
  subdir('http')
endif
if with_delivery
  subdir('delivery')
endif
if get_option('camera').allowed()
  subdir('camera')
endif
if get_option('vision').allowed()
  subdir('vision')
endif
subdir('simulation')
if with_delivery
  subdir('alert')
endif
if get_option('store').allowed() or with_server
  subdir('store')
endif
if get_option('mqtt').allowed()
  subdir('mqtt')
endif
if get_option('network').allowed()
  subdir('intake')
endif
if with_cluster
  subdir('cluster')
  subdir('linear_road')
endif
if with_server
  subdir('server')
endif
if with_channels
  subdir('channel')
endif
