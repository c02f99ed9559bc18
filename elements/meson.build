subdir('base')
subdir('application')
subdir('format')
if get_option('vision').allowed()
  subdir('vision')
endif
if get_option('camera').allowed()
  subdir('camera')
endif
subdir('model')
if get_option('network').allowed()
  subdir('network')
endif
if with_delivery
  subdir('alert')
endif
if get_option('store').allowed()
  subdir('store')
endif
if with_server
  subdir('server')
endif
if get_option('mqtt').allowed()
  subdir('mqtt')
endif
if with_cluster
  subdir('cluster')
endif
