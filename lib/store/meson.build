store_deps = [format_dep, dependency('sqlite3', version: '>= 3.38', include_type: 'system')]
store_lib = static_library(
  'ldv-store',
  'database.cpp',
  'earlier_readings.cpp',
  'export.cpp',
  'history.cpp',
  'jams.cpp',
  'quarters.cpp',
  'recall.cpp',
  'record_type.cpp',
  'records.cpp',
  'report.cpp',
  'schema.cpp',
  'shapes.cpp',
  'snapshot.cpp',
  'summaries.cpp',
  'write_ahead_log.cpp',
  'writer.cpp',
  dependencies: store_deps,
  kwargs: lib_defaults,
)
store_dep = declare_dependency(link_with: store_lib, dependencies: store_deps)
