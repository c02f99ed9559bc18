road_lib = static_library(
  'ldv-road',
  'accounts.cpp',
  'expressway.cpp',
  'fields.cpp',
  'generator.cpp',
  'tolls.cpp',
  dependencies: format_dep,
  kwargs: lib_defaults,
)
road_dep = declare_dependency(link_with: road_lib, dependencies: format_dep)
