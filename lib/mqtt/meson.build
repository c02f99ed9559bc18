mqtt_deps = [alert_dep, dependency('libmosquitto', version: '>= 2.0', include_type: 'system')]
mqtt_lib = static_library(
  'ldv-mqtt',
  'connection.cpp',
  'home_assistant.cpp',
  'publisher.cpp',
  'retained_sources.cpp',
  'subscriber.cpp',
  dependencies: mqtt_deps,
  kwargs: lib_defaults,
)
mqtt_dep = declare_dependency(link_with: mqtt_lib, dependencies: mqtt_deps)
