shared_module(
  'operators',
  'operators.cpp',
  include_directories: include_directories('../../include'),
  name_prefix: '',
)
executable('player', 'player.c', dependencies: gst_dep)
executable('meta', 'meta.c', include_directories: include_directories('../../include'), dependencies: gst_dep)
executable('readings', 'readings.c', dependencies: gst_dep)
