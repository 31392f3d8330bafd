/* Preloaded into the server of a disk, which carries out each of the disk's flushes with this call. */
#include <time.h>

/* Nothing has to outlast the test, so the real disk is spared, and adds no time of its own. */
int fdatasync(int descriptor) {
  (void)descriptor;
  struct timespec left = {.tv_nsec = 100000000};
  while (nanosleep(&left, &left)) continue;
  return 0;
}
