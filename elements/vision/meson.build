gst_video_dep = dependency('gstreamer-video-1.0', kwargs: gst_defaults)
vision_elements = files(
  'congestion.cpp',
  'congestion_meta.cpp',
  'congestion_pads.cpp',
  'overlay.cpp',
  'picture_input.cpp',
  'queued_outlet.cpp',
  'raw_video.cpp',
  'road_source.cpp',
)
