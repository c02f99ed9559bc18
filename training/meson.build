# scripts/train loads it, to measure pictures with the sensor's own code.
shared_module('ldvtraining', 'recorder.cpp', dependencies: sensor_dep, build_by_default: get_option('b_sanitize') == 'none')
