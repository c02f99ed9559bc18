alert_lib = static_library(
  'ldv-alert',
  'alert.cpp',
  'baseline.cpp',
  'journal.cpp',
  'picture_posts.cpp',
  'profile.cpp',
  'saved_alerts.cpp',
  'tracker.cpp',
  'webhook.cpp',
  'webhook_bodies.cpp',
  dependencies: delivery_dep,
  kwargs: lib_defaults,
)
alert_dep = declare_dependency(link_with: alert_lib, dependencies: delivery_dep)
