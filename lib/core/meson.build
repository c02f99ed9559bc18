core_deps = [
  abseil_deps,
  threads_dep,
  dependency('gobject-2.0', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
]
core_lib = static_library(
  'ldv-core',
  'archive.cpp',
  'clock.cpp',
  'files.cpp',
  'shared_text.cpp',
  'state_file.cpp',
  'tally.cpp',
  'text.cpp',
  'thread_pool.cpp',
  'value.cpp',
  dependencies: core_deps,
  kwargs: lib_defaults,
)
core_dep = declare_dependency(link_with: core_lib, include_directories: lib_include, dependencies: core_deps)
