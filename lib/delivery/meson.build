delivery_deps = [format_dep, http_dep]
delivery_lib = static_library(
  'ldv-delivery',
  'backlog.cpp',
  'items.cpp',
  'outbox.cpp',
  'spool.cpp',
  'template.cpp',
  dependencies: delivery_deps,
  kwargs: lib_defaults,
)
delivery_dep = declare_dependency(link_with: delivery_lib, dependencies: delivery_deps)
