project(
  'gst-ldv',
  'c', 'cpp',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=2',
    'werror=true',
    'buildtype=release',
    # Each target is compiled as one file, so that its headers are parsed once.
    'unity=on',
    'unity_size=100',
  ],
)

cxx = meson.get_compiler('cpp')
add_project_arguments(
  cxx.get_supported_arguments(
    '-Wshadow',
    '-Wnon-virtual-dtor',
    '-Woverloaded-virtual',
    '-Wimplicit-fallthrough',
    '-Wformat-security',
    # Designated initialisers leave out the members that have a default.
    '-Wno-missing-field-initializers',
    # In a unity build, GCC takes each source file for a header.
    '-Wno-subobject-linkage',
    # Compensated sums, and equal results on every processor, need each operation rounded as written.
    '-ffp-contract=off',
  ),
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DLDV_VERSION="@0@"'.format(meson.project_version()),
  language: 'cpp',
)
# GCC 12 sees overlaps and unset values that are not there in std::string and std::variant.
if cxx.get_id() == 'gcc' and cxx.version().version_compare('< 13')
  add_project_arguments('-Wno-restrict', '-Wno-maybe-uninitialized', language: 'cpp')
endif

gst_defaults = {'version': '>= 1.20', 'include_type': 'system'}
gst_dep = dependency('gstreamer-1.0', kwargs: gst_defaults)
gst_base_dep = dependency('gstreamer-base-1.0', kwargs: gst_defaults)
threads_dep = dependency('threads')
abseil_deps = []
foreach name : ['absl_btree', 'absl_flat_hash_map', 'absl_flat_hash_set', 'absl_str_format', 'absl_strings']
  abseil_deps += dependency(name, include_type: 'system').partial_dependency(link_args: true, includes: true)
endforeach

root_include = include_directories('.')
# For code that is never hot, where full optimisation would only slow the build down.
lightly_optimised = get_option('optimization') in ['2', '3'] ? ['optimization=1'] : []

with_server = get_option('server').require(
  get_option('camera').allowed() and get_option('network').allowed() and get_option('vision').allowed(),
  error_message: 'it needs the features camera, network and vision. Add -Dserver=disabled.',
).allowed()
with_channels = get_option('store').allowed()
with_cluster = get_option('cluster').allowed()
with_delivery = get_option('alert').allowed() or get_option('mqtt').allowed() or get_option('store').allowed()
with_http = (with_delivery or with_channels or with_cluster
  or get_option('camera').allowed() or get_option('network').allowed())

subdir('lib')
subdir('elements')
subdir('plugins')
if with_channels
  subdir('tools')
endif
subdir('packaging')
# Meson's own default target takes in the tests.
alias_target('product', plugins, with_channels ? ldv_command : [])
if get_option('tests').allowed()
  subdir('docs/examples')
  subdir('tests')
  if get_option('vision').allowed()
    subdir('training')
  endif
endif
