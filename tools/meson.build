# A subcommand is a file here, a line in command.h and an entry in main.cpp.
ldv_sources = [
  'channels.cpp',
  'export.cpp',
  'launch_line.cpp',
  'main.cpp',
  'run/flow.cpp',
  'run/pipe.cpp',
  'run/run.cpp',
  'run/topology.cpp',
  'run_pipeline.cpp',
  'sql.cpp',
  'toml_reader.cpp',
]
ldv_args = ['-DLDV_PLUGIN_DIR="@0@"'.format(get_option('prefix') / plugin_defaults['install_dir'])]
ldv_deps = [
  gstldv_dep,
  channel_dep,
  dependency('gstreamer-app-1.0', kwargs: gst_defaults),
  dependency('CLI11', include_type: 'system'),
  dependency('tomlplusplus', include_type: 'system'),
]
if get_option('camera').allowed() and get_option('vision').allowed()
  ldv_sources += ['camera_arguments.cpp', 'cameras_check.cpp', 'cameras_evaluate.cpp', 'cameras_list.cpp', 'cameras_reset.cpp']
  ldv_args += '-DLDV_HAS_CAMERAS'
  ldv_deps += [camera_video_dep, evaluation_dep]
endif
if with_server
  ldv_sources += ['watch/authorities.cpp', 'watch/job.cpp', 'watch/settings.cpp', 'watch/target.cpp', 'watch/toml_file.cpp', 'watch/watch.cpp']
  ldv_sources += ['watch/alert_printer.cpp', 'watch/progress_bar.cpp', 'watch/watchdog.cpp']
  ldv_args += '-DLDV_HAS_SERVER'
  configure_file(
    input: 'watch/ldv-watch.service.in',
    output: 'ldv-watch.service',
    configuration: {'bindir': get_option('prefix') / get_option('bindir')},
    install_dir: 'lib/systemd/system',
  )
endif
if with_cluster
  ldv_sources += ['linear_road.cpp', 'worker.cpp']
  ldv_deps += [bin_stage_dep, linear_road_dep]
endif

ldv_command = executable(
  'ldv',
  ldv_sources,
  cpp_args: ldv_args,
  dependencies: ldv_deps,
  override_options: lightly_optimised,
  install: true,
  install_rpath: get_option('prefix') / private_libdir,
)
