cluster_deps = [
  format_dep,
  http_dep,
  dependency('libnats', version: '>= 3.4', method: 'pkg-config', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
]
cluster_lib = static_library(
  'ldv-cluster',
  'agreement.cpp',
  'autoscaler.cpp',
  'connection.cpp',
  'governor.cpp',
  'group.cpp',
  'key_assignment.cpp',
  'keys.cpp',
  'leases.cpp',
  'log_layout.cpp',
  'log_reader.cpp',
  'log_writer.cpp',
  'payloads.cpp',
  'remote_stage.cpp',
  'shared_view.cpp',
  'stage_worker.cpp',
  dependencies: cluster_deps,
  kwargs: lib_defaults,
)
cluster_dep = declare_dependency(
  link_with: cluster_lib,
  dependencies: cluster_deps,
  compile_args: '-DLDV_HAS_CLUSTER',
)
