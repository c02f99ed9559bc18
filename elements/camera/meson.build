camera_video_deps = [
  camera_dep,
  gstldv_dep,
  dependency('gio-2.0', include_type: 'system'),
  dependency('gstreamer-app-1.0', kwargs: gst_defaults),
  dependency('gstreamer-video-1.0', kwargs: gst_defaults),
]
# The ldv command reads video too.
camera_video_dep = declare_dependency(
  link_with: static_library(
    'ldv-camera-video',
    'element_chain.cpp',
    'key_frames.cpp',
    'pipeline_reader.cpp',
    'video_backend.cpp',
    dependencies: camera_video_deps,
    gnu_symbol_visibility: 'inlineshidden',
  ),
  dependencies: camera_video_deps,
)
camera_elements = files('camera_share.cpp', 'camsrc.cpp', 'live_cameras.cpp')
