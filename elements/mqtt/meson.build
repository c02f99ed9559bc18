mqtt_elements = files('mqtt_sink.cpp', 'mqtt_src.cpp')
