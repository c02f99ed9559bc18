shared_module(
  'operators',
  'operators.cpp',
  include_directories: include_directories('../../include'),
  name_prefix: '',
)
executable('player', 'player.c', dependencies: gst_dep)
