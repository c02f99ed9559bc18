cluster_test = executable(
  'cluster-test',
  'agreement_test.cpp',
  'governor_test.cpp',
  'key_assignment_test.cpp',
  'leases_test.cpp',
  'shared_view_test.cpp',
  dependencies: [lib_test_dep, cluster_dep],
  kwargs: test_executable_defaults,
)
test('cluster', cluster_test, kwargs: lib_test_defaults)
