format_libraries = [
  dependency('glib-2.0', include_type: 'system'),
  dependency('libxml-2.0', include_type: 'system'),
  dependency('simdjson', version: '>= 3.0', method: 'pkg-config', include_type: 'system'),
]
format_lib = static_library(
  'ldv-format',
  'csv_dialect.cpp',
  'csv_reader.cpp',
  'csv_row.cpp',
  'document.cpp',
  'json_document.cpp',
  'json_text.cpp',
  'numbers.cpp',
  'record.cpp',
  'text_decoder.cpp',
  'xml_document.cpp',
  dependencies: [view_dep, format_libraries],
  kwargs: lib_defaults,
)
format_dep = declare_dependency(link_with: format_lib, dependencies: view_dep)
