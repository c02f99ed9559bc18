intake_lib = static_library(
  'ldv-intake',
  'listener.cpp',
  'poller.cpp',
  dependencies: http_server_dep,
  kwargs: lib_defaults,
)
intake_dep = declare_dependency(link_with: intake_lib, dependencies: http_server_dep)
