cxx.has_header('tao/pegtl.hpp', required: true)

view_lib = static_library(
  'ldv-view',
  'attributes.cpp',
  'readings.cpp',
  'selector.cpp',
  'selector_grammar.cpp',
  'sequence.cpp',
  'shared_text.cpp',
  'source_names.cpp',
  'tally.cpp',
  'value.cpp',
  'view_writer.cpp',
  dependencies: abseil_deps,
  kwargs: lib_defaults,
)
view_dep = declare_dependency(
  link_with: view_lib,
  include_directories: lib_include,
  dependencies: abseil_deps,
)
