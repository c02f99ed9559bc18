/* Preloaded, it makes a disk hang. While the file that STUCK_DISK names exists, syncs and
 * positioned writes wait if their file's path holds that file's text. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void wait_if_stuck(int descriptor) {
  const char* flag = getenv("STUCK_DISK");
  const int file = flag != NULL ? open(flag, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return;
  char part[256] = {0};
  char link[64];
  char path[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const int stuck = read(file, part, sizeof part - 1) > 0 &&
                    readlink(link, path, sizeof path - 1) > 0 && strstr(path, part) != NULL;
  close(file);
  while (stuck && access(flag, F_OK) == 0) usleep(20000);
}

int fsync(int fd) {
  wait_if_stuck(fd);
  return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fildes) {
  wait_if_stuck(fildes);
  return (int)syscall(SYS_fdatasync, fildes);
}

ssize_t pwrite64(int fd, const void* buf, size_t n, off_t offset) {
  wait_if_stuck(fd);
  return syscall(SYS_pwrite64, fd, buf, n, offset);
}
