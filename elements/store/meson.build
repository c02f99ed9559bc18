store_elements = files('jam_source.cpp', 'store_sink.cpp')
