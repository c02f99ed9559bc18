vision_deps = [core_dep, cxx.find_library('XNNPACK', has_headers: 'xnnpack.h')]
foreach name : ['gio-2.0', 'libhwy', 'libjpeg', 'libpng', 'libwebp', 'zlib']
  vision_deps += dependency(name, include_type: 'system')
endforeach

# Highway includes each of these files again for every instruction set, so each is compiled alone.
kernels_lib = static_library(
  'ldv-kernels',
  'image/kernels.cpp',
  'video/motion_kernels.cpp',
  dependencies: vision_deps,
  override_options: ['unity=off'],
  kwargs: lib_defaults,
)
builtin_model = import('gnome').compile_resources(
  'builtin-model',
  'image/model.gresource.xml',
  source_dir: 'image',
  c_name: 'ldv_model',
)[0]
vision_lib = static_library(
  'ldv-vision',
  'image/decode.cpp',
  'image/detections.cpp',
  'image/model.cpp',
  'image/network.cpp',
  'image/resample.cpp',
  'image/vehicle_map.cpp',
  'image/zones.cpp',
  'stills/coverage.cpp',
  'stills/cues.cpp',
  'stills/gallery.cpp',
  'stills/look.cpp',
  'stills/outline.cpp',
  'stills/picture_faults.cpp',
  'stills/pose.cpp',
  'stills/recognition.cpp',
  'stills/regions.cpp',
  'stills/repeats.cpp',
  'stills/road_map.cpp',
  'stills/scene.cpp',
  'stills/sides.cpp',
  'stills/standing.cpp',
  'stills/still_score.cpp',
  'stills/vehicles.cpp',
  builtin_model,
  dependencies: vision_deps,
  kwargs: lib_defaults,
)
vision_dep = declare_dependency(link_with: [vision_lib, kernels_lib], dependencies: [view_dep, vision_deps])

# Debian's pkg-config file comes only with the whole of OpenCV, of which three parts are needed.
opencv_found = dependency('opencv4', include_type: 'system', required: false)
opencv_deps = [
  (opencv_found.found()
    ? opencv_found.partial_dependency(includes: true, compile_args: true)
    : declare_dependency(compile_args: ['-isystem', '/usr/include/opencv4'])),
  cxx.find_library('opencv_core'),
  cxx.find_library('opencv_imgproc'),
  cxx.find_library('opencv_video'),
]
sensor_lib = static_library(
  'ldv-sensor',
  'image/raw_picture.cpp',
  'sensor/finding.cpp',
  'sensor/leftover_states.cpp',
  'sensor/outlines.cpp',
  'sensor/overlay.cpp',
  'sensor/sensor.cpp',
  'sensor/sensor_array.cpp',
  'sensor/sensor_input.cpp',
  'sensor/state_dir.cpp',
  'tracking/counter.cpp',
  'tracking/directions.cpp',
  'tracking/flow.cpp',
  'tracking/ground.cpp',
  'tracking/perspective.cpp',
  'tracking/stops.cpp',
  'tracking/tracker.cpp',
  'tracking/traffic_meter.cpp',
  'video/frame_history.cpp',
  'video/motion_map.cpp',
  'video/road_memory.cpp',
  'video/vehicle_score.cpp',
  'video/vehicle_speeds.cpp',
  'video/video_meter.cpp',
  'video/video_score.cpp',
  dependencies: [vision_dep, opencv_deps, threads_dep],
  kwargs: lib_defaults,
)
sensor_dep = declare_dependency(link_with: sensor_lib, dependencies: vision_dep)

if get_option('camera').allowed()
  evaluation_lib = static_library(
    'ldv-evaluation',
    'evaluation/labels.cpp',
    'evaluation/outcomes.cpp',
    'evaluation/report.cpp',
    dependencies: [camera_dep, sensor_dep, opencv_deps],
    override_options: lightly_optimised,
    kwargs: lib_defaults,
  )
  evaluation_dep = declare_dependency(link_with: evaluation_lib, dependencies: [camera_dep, sensor_dep])
endif
