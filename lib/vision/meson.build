vision_deps = abseil_deps
foreach name : ['libhwy', 'libjpeg', 'libpng', 'libwebp', 'zlib']
  vision_deps += dependency(name, include_type: 'system')
endforeach

vision_lib = static_library(
  'ldv-vision',
  'archive.cpp',
  'coverage.cpp',
  'cues.cpp',
  'decode.cpp',
  'gallery.cpp',
  'kernels.cpp',
  'look.cpp',
  'outline.cpp',
  'picture_faults.cpp',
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
