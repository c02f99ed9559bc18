# A subcommand is a file here, a line in command.h and an entry in main.cpp.
ldv_command = executable(
  'ldv',
  'camera_arguments.cpp',
  'cameras_check.cpp',
  'cameras_list.cpp',
  'cameras_reset.cpp',
  'channels.cpp',
  'export.cpp',
  'launch_line.cpp',
  'main.cpp',
  'run_pipeline.cpp',
  'sql.cpp',
  'watch/job.cpp',
  'watch/settings.cpp',
  'watch/target.cpp',
  'watch/toml_file.cpp',
  'watch/watch.cpp',
  cpp_args: '-DLDV_PLUGIN_DIR="@0@"'.format(get_option('prefix') / plugin_defaults['install_dir']),
  dependencies: [
    camera_video_dep,
    channel_dep,
    sensor_dep,
    store_dep,
    dependency('CLI11', include_type: 'system'),
    dependency('tomlplusplus', include_type: 'system'),
  ],
  override_options: ['optimization=1'],  # The parser is slow to compile, and nothing here is hot.
  install: true,
  install_rpath: get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir'),
)

configure_file(
  input: 'watch/ldv-watch.service.in',
  output: 'ldv-watch.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
