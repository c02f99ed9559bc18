application_elements = files(
  'app_src.cpp',
  'bus_src.cpp',
  'flat_structure.cpp',
  'other_streams.cpp',
  'structure_source.cpp',
)
