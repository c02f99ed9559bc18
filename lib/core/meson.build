core_deps = [abseil_deps, threads_dep, dependency('glib-2.0', include_type: 'system')]
core_lib = static_library(
  'ldv-core',
  'files.cpp',
  'shared_text.cpp',
  'tally.cpp',
  'value.cpp',
  dependencies: core_deps,
  kwargs: lib_defaults,
)
core_dep = declare_dependency(link_with: core_lib, include_directories: lib_include, dependencies: core_deps)
