/* Usage: fresh-folder NAME. Makes that folder where ext4 has not lately deleted files. Elsewhere it is any new folder.
 *
 * With no journal, ext4 gives out only one inode of each block among those that were deleted one to six minutes ago.
 * A few files then dirty many blocks, which a long run does not pay for. A slice would, from its second round on. */
#include <fcntl.h>
#include <linux/fs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRIES 12
#define PROBE_FILES 32

static void require(bool has_worked, const char *path) {
  if (has_worked) return;
  perror(path);
  exit(1);
}

/* Has ext4 put each new subfolder in block groups of its own, chosen by its name, as `chattr +T` does. */
static bool spread_subfolders(void) {
  int folder = open(".", O_RDONLY), flags;
  if (ioctl(folder, FS_IOC_GETFLAGS, &flags)) return false;
  flags |= FS_TOPDIR_FL;
  return !ioctl(folder, FS_IOC_SETFLAGS, &flags);
}

static bool gets_inodes_in_a_row(const char *folder) {
  ino_t first = 0;
  for (int number = 0; number < PROBE_FILES; number++) {
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "%s/.probe-%d", folder, number);
    require(!mknod(path, S_IFREG | 0600, 0) && !stat(path, &file), path);
    if (!first) first = file.st_ino;
    if (file.st_ino - first > 2 * PROBE_FILES) return false;
  }
  return true;
}

int main(int count, char **arguments) {
  if (count != 2) return fputs("usage: fresh-folder NAME\n", stderr), 2;
  if (!spread_subfolders()) return require(!mkdir(arguments[1], 0777), arguments[1]), 0;
  /* The places that are refused stay taken, so that ext4 offers others. */
  for (int tries = 1;; tries++) {
    char place[] = "place-XXXXXX";
    require(mkdtemp(place), place);
    if (gets_inodes_in_a_row(place) || tries == TRIES) return require(!rename(place, arguments[1]), place), 0;
  }
}
