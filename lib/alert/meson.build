alert_deps = [format_dep, net_dep, state_dep]
alert_lib = static_library(
  'ldv-alert',
  'backlog.cpp',
  'baseline.cpp',
  'items.cpp',
  'outbox.cpp',
  'profile.cpp',
  'saved_alerts.cpp',
  'spool.cpp',
  'state_file.cpp',
  'template.cpp',
  'tracker.cpp',
  'webhook.cpp',
  'webhook_bodies.cpp',
  dependencies: alert_deps,
  kwargs: lib_defaults,
)
alert_dep = declare_dependency(link_with: alert_lib, dependencies: alert_deps)
