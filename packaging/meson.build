datadir = get_option('datadir')

import('pkgconfig').generate(
  name: 'gst-ldv',
  description: 'Live Data Views for GStreamer: the congestion meta, and operators of your own',
  requires: 'gstreamer-1.0 >= 1.20',
  variables: {'pluginsdir': '${prefix}' / plugin_defaults['install_dir']},
  subdirs: '.',
)
install_subdir('../include/ldv', install_dir: get_option('includedir'))

# The layout is the repository's, so that the pages' links hold.
install_data('../README.md', install_dir: datadir / 'doc/gst-ldv')
install_subdir('../docs', install_dir: datadir / 'doc/gst-ldv', exclude_files: 'examples/meson.build')
install_subdir('../pipelines', install_dir: datadir / 'doc/gst-ldv')

if is_variable('ldv_command')
  install_data('ldv.bash', rename: 'ldv', install_dir: datadir / 'bash-completion/completions')
  if meson.can_run_host_binaries()
    custom_target(
      output: 'ldv.1',
      command: [find_program('python3'), files('command_help.py'), ldv_command],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endif
endif
