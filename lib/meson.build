lib_include = include_directories('.', '../include')
lib_defaults = {
  'include_directories': lib_include,
  'implicit_include_directories': false,  # Or view/time.h would hide <time.h>.
  'gnu_symbol_visibility': 'inlineshidden',
}

subdir('view')
subdir('format')
subdir('state')
if get_option('vision').allowed()
  subdir('vision')
  subdir('simulation')
endif
if (get_option('camera').allowed() or get_option('network').allowed()
    or get_option('alert').allowed() or get_option('mqtt').allowed() or with_cluster)
  subdir('net')
endif
if get_option('camera').allowed()
  subdir('camera')
endif
if get_option('network').allowed()
  subdir('intake')
endif
if get_option('store').allowed()
  subdir('store')
endif
if with_server
  subdir('server')
endif
if get_option('alert').allowed() or get_option('mqtt').allowed()
  subdir('alert')
endif
if get_option('mqtt').allowed()
  subdir('mqtt')
endif
if with_channels
  subdir('channel')
endif
if with_cluster
  subdir('cluster')
  subdir('road')
endif
