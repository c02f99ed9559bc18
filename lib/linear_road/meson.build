linear_road_lib = static_library(
  'ldv-linear-road',
  'accounts.cpp',
  'expressway.cpp',
  'fields.cpp',
  'generator.cpp',
  'tolls.cpp',
  dependencies: format_dep,
  kwargs: lib_defaults,
)
linear_road_dep = declare_dependency(link_with: linear_road_lib, dependencies: format_dep)
