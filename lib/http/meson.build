http_deps = [core_dep, dependency('libcurl', version: '>= 7.84', include_type: 'system')]
http_lib = static_library(
  'ldv-http',
  'http_client.cpp',
  'reach.cpp',
  'request.cpp',
  'transfer.cpp',
  'url.cpp',
  dependencies: http_deps,
  kwargs: lib_defaults,
)
http_dep = declare_dependency(link_with: http_lib, dependencies: http_deps)

if get_option('network').allowed() or with_channels
  http_server_deps = [http_dep, format_dep, dependency('libsoup-3.0', include_type: 'system')]
  http_server_lib = static_library(
    'ldv-http-server',
    'assets.cpp',
    'event_streams.cpp',
    'exchange.cpp',
    'http_reception.cpp',
    'http_server.cpp',
    'listening_socket.cpp',
    'port.cpp',
    'request_stream.cpp',
    'uploads.cpp',
    dependencies: http_server_deps,
    kwargs: lib_defaults,
  )
  http_server_dep = declare_dependency(link_with: http_server_lib, dependencies: http_server_deps)
endif
