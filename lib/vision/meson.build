vision_deps = abseil_deps
foreach name : ['libhwy', 'libjpeg', 'libpng', 'libwebp', 'zlib']
  vision_deps += dependency(name, include_type: 'system')
endforeach

vision_lib = static_library(
  'ldv-vision',
  'archive.cpp',
  'clutter.cpp',
  'coverage.cpp',
  'cues.cpp',
  'decode.cpp',
  'gallery.cpp',
  'kernels.cpp',
  'look.cpp',
  'outline.cpp',
  'picture_faults.cpp',
  'pose.cpp',
  'recognition.cpp',
  'regions.cpp',
  'repeats.cpp',
  'resample.cpp',
  'road_map.cpp',
  'scene.cpp',
  'standing.cpp',
  'vehicles.cpp',
  'zones.cpp',
  dependencies: vision_deps,
  kwargs: lib_defaults,
)
vision_dep = declare_dependency(link_with: vision_lib, dependencies: [view_dep, vision_deps])

# Debian's pkg-config file comes only with the whole of OpenCV, of which two parts are needed.
opencv_found = dependency('opencv4', include_type: 'system', required: false)
opencv_deps = [
  (opencv_found.found()
    ? opencv_found.partial_dependency(includes: true, compile_args: true)
    : declare_dependency(compile_args: ['-isystem', '/usr/include/opencv4'])),
  cxx.find_library('opencv_core'),
  cxx.find_library('opencv_imgproc'),
]
sensor_lib = static_library(
  'ldv-sensor',
  'finding.cpp',
  'frame_history.cpp',
  'motion_kernels.cpp',
  'motion_map.cpp',
  'overlay.cpp',
  'raw_picture.cpp',
  'road_memory.cpp',
  'sensor.cpp',
  'sensor_array.cpp',
  'sensor_input.cpp',
  'state_dir.cpp',
  'video_meter.cpp',
  'video_score.cpp',
  'workers.cpp',
  dependencies: [vision_dep, state_dep, opencv_deps, threads_dep],
  kwargs: lib_defaults,
)
sensor_dep = declare_dependency(link_with: sensor_lib, dependencies: vision_dep)
