# A subcommand is a file here, a line in command.h and an entry in main.cpp.
executable(
  'ldv',
  'camera_arguments.cpp',
  'cameras_check.cpp',
  'cameras_list.cpp',
  'cameras_reset.cpp',
  'export.cpp',
  'main.cpp',
  dependencies: [camera_video_dep, sensor_dep, store_dep, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=1'],  # The parser is slow to compile, and nothing here is hot.
  install: true,
)
