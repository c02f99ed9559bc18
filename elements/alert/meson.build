# ldvmqttsink and ldvstoresink use this too.
delivery_sink_dep = declare_dependency(
  link_with: static_library(
    'ldv-delivery-sink',
    'alert_query.cpp',
    'delivery_sink.cpp',
    dependencies: [gstldv_dep, alert_dep],
    gnu_symbol_visibility: 'inlineshidden',
  ),
  dependencies: [gstldv_dep, alert_dep],
)
alert_elements = files('alert.cpp', 'baseline.cpp', 'webhook_sink.cpp')
