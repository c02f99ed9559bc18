net_deps = [
  view_dep,
  threads_dep,
  dependency('glib-2.0', include_type: 'system'),
  dependency('libcurl', version: '>= 7.84', include_type: 'system'),
]
net_lib = static_library(
  'ldv-net',
  'http.cpp',
  'http_client.cpp',
  'reach.cpp',
  'transfer.cpp',
  'url.cpp',
  dependencies: net_deps,
  kwargs: lib_defaults,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: net_deps)
