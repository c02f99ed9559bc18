network_elements = files('listen_src.cpp', 'poll_src.cpp')
