simulated_sensors_dep = declare_dependency(
  link_with: static_library('ldv-simulated-sensors', 'simulated_sensors.cpp', dependencies: view_dep, kwargs: lib_defaults),
  dependencies: view_dep,
)
if not get_option('vision').allowed()
  subdir_done()
endif

simulation_lib = static_library(
  'ldv-simulation',
  'landscape.cpp',
  'painter.cpp',
  'road_camera.cpp',
  'traffic.cpp',
  'vehicle.cpp',
  dependencies: opencv_deps,
  kwargs: lib_defaults,
)
simulation_dep = declare_dependency(link_with: simulation_lib, include_directories: lib_include)
