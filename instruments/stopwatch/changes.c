/* Usage: changes            prints a mark of the state that the platform is in now
 *        changes MARK       prints something that has changed since that mark, or nothing
 *
 * A file shows a change by its ctime, which no program can set. Nothing is read before the first run, because that
 * would warm caches that a fresh container lacks. */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

/* Files come and go in these, so only what remains counts. A new file has a new ctime, and a lost one lowers the count.
 * The first two are here because an overlay stamps a folder when it copies up a folder inside it. */
static const char *const TEMPORARY[] = {"/", "/var", "/tmp", "/var/tmp", "/dev/shm", "/scratch", NULL};
/* The runner empties the last one after each run. */
static const char *const SKIPPED[] = {"/proc", "/sys", "/dev/pts", "/scratch/work", NULL};
static const char *const IPC_TABLES[] = {"/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg", NULL};

enum { MOST_MOUNTS = 1024 };

static const char *read_only[MOST_MOUNTS + 1];
static long long since;
static char changed[PATH_MAX];

static long long to_nanoseconds(struct timespec time) { return time.tv_sec * 1000000000LL + time.tv_nsec; }

static long long read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return to_nanoseconds(time);
}

static bool is_among(const char *path, const char *const *paths) {
  while (*paths && strcmp(path, *paths)) paths++;
  return *paths;
}

static bool is_inside(const char *path, const char *folder) {
  size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
  return !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

static int count_temporary_files(void) {
  int count = 0;
  for (const char *const *path = TEMPORARY; *path; path++)
    for (DIR *folder = opendir(*path); folder && readdir(folder);) count++;
  return count;
}

static int count_ipc_objects(void) {
  int count = 0, letter;
  for (const char *const *path = IPC_TABLES; *path; path++)
    for (FILE *table = fopen(*path, "re"); table && (letter = getc(table)) != EOF;) count += letter == '\n';
  return count;
}

/* LXC mounts these a second time, below /dev. */
static bool is_the_kernels(const char *folder) {
  struct statfs system;
  return !statfs(folder, &system) && (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

/* It notes the read-only mounts that hold no writable one. They may have all of the machine's programs. */
static void find_read_only_mounts(void) {
  FILE *mounts = setmntent("/proc/self/mounts", "re");
  int count = 0;
  for (struct mntent *mount; mounts && (mount = getmntent(mounts));) {
    if (hasmntopt(mount, MNTOPT_RO)) {
      if (count < MOST_MOUNTS) read_only[count++] = strdup(mount->mnt_dir);
    } else {
      /* A mount is listed after those that it lies in. */
      for (int i = 0; i < count; i++)
        if (is_inside(mount->mnt_dir, read_only[i])) read_only[i] = "";
    }
  }
}

/* A changed folder is named only if no changed file is found. */
static int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
  if (is_among(path, SKIPPED) || (kind == FTW_D && (is_among(path, read_only) || is_the_kernels(path))))
    return FTW_SKIP_SUBTREE;
  if (kind == FTW_NS || S_ISCHR(status->st_mode) || is_among(path, TEMPORARY)) return FTW_CONTINUE;
  if (to_nanoseconds(status->st_ctim) < since) return FTW_CONTINUE;
  snprintf(changed, sizeof changed, "%s", path);
  return S_ISDIR(status->st_mode) ? FTW_CONTINUE : FTW_STOP;
}

int main(int argc, char **argv) {
  if (argc == 1) {
    /* Files are stamped by a clock that lags by up to one tick. */
    since = read_clock(CLOCK_REALTIME) + 1;
    while (read_clock(CLOCK_REALTIME_COARSE) < since) usleep(500);
    printf("%lld,%d,%d\n", since, count_temporary_files(), count_ipc_objects());
    return 0;
  }

  int files, objects;
  if (sscanf(argv[1], "%lld,%d,%d", &since, &files, &objects) != 3) errx(2, "usage: changes [MARK]");
  find_read_only_mounts();
  if (nftw("/", visit, 64, FTW_PHYS | FTW_ACTIONRETVAL) < 0) puts("a folder that cannot be read");
  else if (*changed) puts(changed);
  else if (count_temporary_files() != files) puts("a folder, from which it deletes");
  else if (count_ipc_objects() != objects) puts("shared memory, a semaphore or a message queue");
}
