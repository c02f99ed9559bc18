#include "tests/support/test.h"

int main() { return ldv::test::run_tests(); }
