format_lib = static_library(
  'ldv-format',
  'json_text.cpp',
  dependencies: view_dep,
  kwargs: lib_defaults,
)
format_dep = declare_dependency(link_with: format_lib, dependencies: view_dep)
