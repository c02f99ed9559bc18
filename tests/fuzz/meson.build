# Only scripts/fuzz links them, but every build knows them, so that the linter does.
foreach name, libraries : {
  'readings': linear_road_dep,
  'cameras': camera_dep,
  'channels': channel_dep,
  'languages': [alert_dep, cluster_dep, server_dep],
  'stored': [alert_dep, cluster_dep, vision_dep],
}
  executable(
    name + '-fuzzer',
    name + '.cpp',
    'fuzzer.cpp',
    include_directories: root_include,
    dependencies: libraries,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
