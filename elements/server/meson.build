server_elements = files('picture_pad.cpp', 'server_sink.cpp', 'upstream.cpp')
