server_elements = files('server_sink.cpp')
