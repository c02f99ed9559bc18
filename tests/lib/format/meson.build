format_test = executable(
  'format-test',
  'csv_decoder_test.cpp',
  'csv_reader_test.cpp',
  'document_test.cpp',
  'json_decoder_test.cpp',
  'json_text_test.cpp',
  'parsed.cpp',
  'round_trip_test.cpp',
  'terminal_table_test.cpp',
  'text_decoder_test.cpp',
  'text_output_test.cpp',
  'times_test.cpp',
  'xml_decoder_test.cpp',
  dependencies: [lib_test_dep, format_dep],
  kwargs: test_executable_defaults,
)
test('format', format_test, kwargs: lib_test_defaults)
