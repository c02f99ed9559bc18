plugin_defaults = {
  'gnu_symbol_visibility': 'inlineshidden',
  'install': true,
  'install_dir': get_option('libdir') / 'gstreamer-1.0',
}
plugins = []
