#include <gst/gst.h>

#include "tests/support/test.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

// GLib leaks its first table of quarks on purpose, and allocates it before main().
__attribute__((section(".preinit_array"), used)) void (*ignore_early_leaks)() = __lsan_disable;
#endif

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable();
#endif
  g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
  return ldv::test::run_tests();
}
