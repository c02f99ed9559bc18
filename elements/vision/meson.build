gst_video_dep = dependency('gstreamer-video-1.0', kwargs: gst_defaults)
vision_elements = files(
  'album.cpp',
  'analyzer_pads.cpp',
  'congestion.cpp',
  'congestion_meta.cpp',
  'frame_times.cpp',
  'overlay.cpp',
  'picture_input.cpp',
  'queued_outlet.cpp',
  'raw_video.cpp',
  'regions.cpp',
  'road_source.cpp',
)
