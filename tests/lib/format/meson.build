format_test = executable(
  'format-test',
  'csv/csv_decoder_test.cpp',
  'csv/csv_reader_test.cpp',
  'document_test.cpp',
  'json/json_decoder_test.cpp',
  'json/json_text_test.cpp',
  'parsed.cpp',
  'round_trip_test.cpp',
  'terminal_table_test.cpp',
  'text_decoder_test.cpp',
  'text_output_test.cpp',
  'time/times_test.cpp',
  'xml/xml_decoder_test.cpp',
  dependencies: [lib_test_dep, format_dep],
  kwargs: test_executable_defaults,
)
test('format', format_test, kwargs: lib_test_defaults)
