store_elements = files('store_sink.cpp')
