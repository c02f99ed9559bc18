channel_test = executable(
  'channel-test',
  'form/offers_test.cpp',
  'mail/mailing_list_test.cpp',
  'mail/message_test.cpp',
  'mail/notices_test.cpp',
  'office.cpp',
  'query/evaluation_test.cpp',
  'runner_test.cpp',
  'session_test.cpp',
  'site/publishing_test.cpp',
  'workbench.cpp',
  dependencies: [lib_test_dep, channel_dep],
  kwargs: test_executable_defaults,
)
test('channel', channel_test, kwargs: lib_test_defaults)
