javascript_dir = get_option('javascript_dir')
foreach file : ['leaflet/leaflet.min.js', 'chart.js/chart.min.js']
  if not import('fs').is_file(javascript_dir / file)
    error(javascript_dir / file, 'is missing. Install libjs-leaflet and libjs-chart.js, or set javascript_dir.')
  endif
endforeach

server_assets = import('gnome').compile_resources(
  'resources',
  'assets.gresource.xml',
  source_dir: ['dashboard', '../../docs', javascript_dir],
  c_name: 'ldv_assets',
)
server_deps = [camera_dep, http_server_dep, store_dep, vision_dep]
server_lib = static_library(
  'ldv-server',
  'access.cpp',
  'assets.cpp',
  'broadcast.cpp',
  'cameras.cpp',
  'history.cpp',
  'hub.cpp',
  'metrics.cpp',
  'outages.cpp',
  'overrides_file.cpp',
  'past.cpp',
  'past_routes.cpp',
  'routes.cpp',
  'selector_cost.cpp',
  'server.cpp',
  'sources.cpp',
  'view_formats.cpp',
  'view_spec.cpp',
  'views.cpp',
  server_assets,
  dependencies: server_deps,
  kwargs: lib_defaults,
)
server_dep = declare_dependency(link_with: server_lib, dependencies: server_deps)
