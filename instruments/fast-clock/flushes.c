/* Tells the two parts of a sync apart. Writing the files out takes a time that grows with their number. The flushes of
 * the disk take the same time after a few files as after a million, so they would swamp a slice and not a long run. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stddef.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A governor takes about this long to bring an idle CPU back to full speed. */
#define WARMING_NANOSECONDS 100000000

/* In fast-clock.c. */
long long true_nanoseconds(void);

static long long time_sync(void) {
  long long began = true_nanoseconds();
  syscall(SYS_sync);
  return true_nanoseconds() - began;
}

/* A CPU that has waited for the disk would begin the next piece of work at a low frequency. */
static void warm_up(long long waited) {
  for (long long until = true_nanoseconds() + MIN(waited, WARMING_NANOSECONDS); true_nanoseconds() < until;) continue;
}

/* Syncs the files that took `worked` nanoseconds to make, and returns how much of this call is not to be timed. */
long long sync_with_untimed_flushes(long long worked) {
  long long began = true_nanoseconds();
  long long with_files = time_sync();
  /* With one changed inode, a sync has as many flushes and next to nothing to write. */
  utimensat(AT_FDCWD, ".", NULL, 0);
  long long writing = with_files - time_sync();
  warm_up(true_nanoseconds() - began);
  /* Flushes vary, and a long run would hardly feel one that stalls. So the difference at most doubles a slice. */
  return true_nanoseconds() - began - MIN(MAX(writing, 0), worked);
}
