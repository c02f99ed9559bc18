intake_lib = static_library(
  'ldv-intake',
  'http_reception.cpp',
  'listener.cpp',
  'listening_socket.cpp',
  'poller.cpp',
  'port.cpp',
  'post_server.cpp',
  'request_stream.cpp',
  dependencies: [format_dep, net_dep, dependency('libsoup-3.0', include_type: 'system')],
  kwargs: lib_defaults,
)
intake_dep = declare_dependency(link_with: intake_lib, dependencies: [format_dep, net_dep])
