subdir('base')
subdir('format')
if get_option('vision').allowed()
  subdir('vision')
endif
