// Preloaded under TSan, which cannot see GLib's locks: they go straight to the kernel.
#include <dlfcn.h>
#include <glib.h>

void __tsan_acquire(void* address);
void __tsan_release(void* address);

// Not RTLD_NEXT: Python loads GLib later, and where that does not look.
#define REAL(name) ((__typeof__(&(name)))dlsym(dlopen("libglib-2.0.so.0", RTLD_NOW), #name))

static __typeof__(&g_mutex_lock) real_lock;
static __typeof__(&g_mutex_unlock) real_unlock;
static __typeof__(&g_cond_wait) real_wait;
static __typeof__(&g_cond_wait_until) real_wait_until;

__attribute__((constructor)) static void find_locks(void) {
  real_lock = REAL(g_mutex_lock);
  real_unlock = REAL(g_mutex_unlock);
  real_wait = REAL(g_cond_wait);
  real_wait_until = REAL(g_cond_wait_until);
}

void g_mutex_lock(GMutex* mutex) {
  if (real_lock == NULL) find_locks();
  real_lock(mutex);
  __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex* mutex) {
  __tsan_release(mutex);
  real_unlock(mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  __tsan_release(mutex);
  real_wait(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean signalled = real_wait_until(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}
