/* Usage: tare-look COMMAND...
 * Runs the command, and ends its output with what it did to the root's own filesystem. Each record is a letter, a path
 * and a zero byte:
 *
 *   c   a file that was there, and has been changed in place
 *   d   a folder that was there, and in which an entry has come or gone
 *   n   a new folder of / */
#define _GNU_SOURCE
#include <err.h>
#include <ftw.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Files are stamped by a clock that lags by up to one tick. */
enum { TICK_MICROSECONDS = 10000 };

struct file { const char *path; ino_t inode; struct timespec stamp; };

static void *before;
static dev_t root_device;
static bool has_run;

static int compare(const void *one, const void *other) {
  return strcmp(((const struct file *)one)->path, ((const struct file *)other)->path);
}

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
  bool is_folder = kind == FTW_D, is_tares = !strcmp(path, "/nix") || !strncmp(path + place->base, ".tare", 5);
  if (kind == FTW_NS || is_tares || (is_folder && status->st_dev != root_device)) return FTW_SKIP_SUBTREE;
  /* An overlay changes a folder's ctime when it copies up something inside it. */
  struct file now = {path, status->st_ino, is_folder ? status->st_mtim : status->st_ctim}, *kept, **old;
  if (!has_run) {
    if (!(kept = malloc(sizeof now)) || !(now.path = strdup(path))) err(1, "remembering the files");
    *kept = now;
    tsearch(kept, &before, compare);
  } else if (!(old = tfind(&now, &before, compare)) || (*old)->inode != now.inode) {
    if (is_folder && place->level == 1) printf("n%s%c", path, 0);
    return FTW_SKIP_SUBTREE;
  } else if (memcmp(&(*old)->stamp, &now.stamp, sizeof now.stamp)) {
    printf("%c%s%c", is_folder ? 'd' : 'c', path, 0);
  }
  return FTW_CONTINUE;
}

int main(int argc, char **argv) {
  struct stat root;
  int status;
  if (argc < 2 || stat("/", &root)) errx(2, "usage: tare-look COMMAND...");
  root_device = root.st_dev;
  nftw("/", visit, 64, FTW_PHYS | FTW_ACTIONRETVAL);
  usleep(TICK_MICROSECONDS);
  pid_t child = fork();
  if (!child) execvp(argv[1], argv + 1), err(127, "%s", argv[1]);
  if (child < 0 || waitpid(child, &status, 0) < 0) err(1, "waiting");
  if (status) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  has_run = true;
  printf("\ntare-look: ");
  nftw("/", visit, 64, FTW_PHYS | FTW_ACTIONRETVAL);
}
