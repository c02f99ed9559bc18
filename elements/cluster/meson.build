# The ldv command runs stages too.
bin_stage_dep = declare_dependency(
  link_with: static_library(
    'ldv-bin-stage',
    'bin_stage.cpp',
    dependencies: [gstldv_dep, cluster_dep],
    gnu_symbol_visibility: 'inlineshidden',
  ),
  dependencies: [gstldv_dep, cluster_dep],
)
cluster_elements = files('autoscale.cpp', 'nats_sink.cpp', 'nats_src.cpp', 'toll.cpp')
