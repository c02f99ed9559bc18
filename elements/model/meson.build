model_elements = files(
  'delta.cpp',
  'f1.cpp',
  'f2.cpp',
  'join.cpp',
  'merge.cpp',
  'notify_sink.cpp',
  'operator_signal.cpp',
  'test_src.cpp',
  'window.cpp',
)
