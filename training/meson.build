# scripts/train loads it, to measure pictures with the sensor's own code.
training_module = shared_module('ldvtraining', 'recorder.cpp', dependencies: sensor_dep, build_by_default: false)
