origin = get_option('package_origin')
if origin == ''
  origin = 'file://' + get_option('prefix') / get_option('datadir') / 'doc/gst-ldv/README.md'
endif
plugin_defaults = {
  'cpp_args': '-DLDV_ORIGIN="@0@"'.format(origin),
  'gnu_symbol_visibility': 'inlineshidden',
  'install': true,
  'install_rpath': '$ORIGIN/../gst-ldv',
  'install_dir': get_option('libdir') / 'gstreamer-1.0',
}
plugins = [
  shared_module(
    'gstldv',
    'ldv.cpp',
    application_elements,
    format_elements,
    model_elements,
    dependencies: [gstldv_dep, format_dep, simulated_sensors_dep],
    kwargs: plugin_defaults,
  ),
]

if get_option('vision').allowed()
  plugins += shared_module(
    'gstldvvision',
    'ldvvision.cpp',
    vision_elements,
    dependencies: [gstldv_dep, gst_video_dep, sensor_dep, simulation_dep],
    kwargs: plugin_defaults,
  )
endif

if get_option('camera').allowed()
  plugins += shared_module(
    'gstldvcamera',
    'ldvcamera.cpp',
    camera_elements,
    dependencies: [camera_video_dep, with_cluster ? cluster_dep : []],
    kwargs: plugin_defaults,
  )
endif

if get_option('network').allowed()
  plugins += shared_module(
    'gstldvnet',
    'ldvnet.cpp',
    network_elements,
    dependencies: [gstldv_dep, intake_dep],
    kwargs: plugin_defaults,
  )
endif

if get_option('store').allowed()
  plugins += shared_module(
    'gstldvstore',
    'ldvstore.cpp',
    store_elements,
    dependencies: [delivery_sink_dep, store_dep],
    kwargs: plugin_defaults,
  )
endif

if with_server
  plugins += shared_module(
    'gstldvserver',
    'ldvserver.cpp',
    server_elements,
    dependencies: [gstldv_dep, gst_video_dep, server_dep],
    kwargs: plugin_defaults,
  )
endif

if get_option('alert').allowed()
  plugins += shared_module(
    'gstldvalerts',
    'ldvalerts.cpp',
    alert_elements,
    dependencies: delivery_sink_dep,
    kwargs: plugin_defaults,
  )
endif

if get_option('mqtt').allowed()
  plugins += shared_module(
    'gstldvmqtt',
    'ldvmqtt.cpp',
    mqtt_elements,
    dependencies: [delivery_sink_dep, mqtt_dep],
    kwargs: plugin_defaults,
  )
endif

if with_cluster
  plugins += shared_module(
    'gstldvcluster',
    'ldvcluster.cpp',
    cluster_elements,
    dependencies: [bin_stage_dep, linear_road_dep],
    kwargs: plugin_defaults,
  )
endif
