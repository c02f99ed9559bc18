state_lib = static_library('ldv-state', 'files.cpp', kwargs: lib_defaults)
state_dep = declare_dependency(link_with: state_lib, include_directories: lib_include)
