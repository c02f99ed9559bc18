subdir('base')
if get_option('vision').allowed()
  subdir('vision')
endif
