format_elements = files('enc.cpp', 'parse.cpp', 'puller.cpp')
