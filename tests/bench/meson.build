executable('decode-luma', 'decode_luma.cpp', dependencies: dependency('libjpeg'), build_by_default: false)
executable('feed-frames', 'feed_frames.cpp', dependencies: gstldv_dep, build_by_default: false)
if get_option('store').allowed()
  executable('write-history', 'write_history.cpp', dependencies: store_dep, build_by_default: false)
endif
