/* Usage: start SETTINGS WORD...
 * Runs a command as an engine would run it in an image: as its user, in its working folder, with its variables.
 *
 * SETTINGS is a file of records, each ended by a zero byte. The first letter of a record says what the rest is:
 * u the user, d the working folder, e a variable, b a word that comes before the WORDs, a one that comes after,
 * r a folder of the machine's that must be read-only here.
 * With no user, the command keeps this process's user and home. A user comes before the variables. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WORDS = 4096, MOST_GROUPS = 256, CANNOT_START = 126, NOT_FOUND = 127 };

typedef struct {
  uid_t uid;
  gid_t gid, groups[MOST_GROUPS];
  int group_count;
  char *home;
} Account;

static bool is_number(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* The user is NAME, NAME:GROUP or numbers in their places. A number need not be in the image's files. */
static Account find_account(char *text) {
  char *user = strsep(&text, ":"), *group = text && *text ? text : NULL, *name = NULL;
  if (!*user) user = "0";
  Account account = {.uid = atol(user), .gid = group ? atol(group) : 0, .home = "/"};
  FILE *file = fopen("/etc/passwd", "re");
  for (struct passwd *entry; file && !name && (entry = fgetpwent(file));)
    if (is_number(user) ? entry->pw_uid == account.uid : !strcmp(entry->pw_name, user)) {
      name = strdup(entry->pw_name), account.uid = entry->pw_uid, account.home = strdup(entry->pw_dir);
      if (!group) account.gid = entry->pw_gid;
    }
  if (!name && !is_number(user)) errx(CANNOT_START, "the image's /etc/passwd has no user %s", user);

  bool has_group = !group || is_number(group);
  file = fopen("/etc/group", "re");
  for (struct group *entry; file && (entry = fgetgrent(file));) {
    if (!has_group && !strcmp(entry->gr_name, group)) account.gid = entry->gr_gid, has_group = true;
    for (char **member = entry->gr_mem; name && !group && *member; member++)
      if (!strcmp(*member, name) && account.group_count < MOST_GROUPS) account.groups[account.group_count++] = entry->gr_gid;
  }
  if (!has_group) errx(CANNOT_START, "the image's /etc/group has no group %s", group);
  return account;
}

static void make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') *slash = 0, mkdir(path, 0755);
  mkdir(path, 0755);
}

static bool write_map(const char *file, unsigned id) {
  int map = open(file, O_WRONLY | O_CLOEXEC);
  return map >= 0 && dprintf(map, "%u 0 1", id) > 0;
}

static void become(const Account *account) {
  /* The engine may have started the container as that user, with no capability to become anyone. */
  if ((!account->uid && !account->gid) || (account->uid == geteuid() && account->gid == getegid())) return;
  /* The scratch folder is the command's own, and it must be able to open its output by name. */
  bool is_known = !chown("/scratch/work", account->uid, account->gid) || errno != EINVAL;
  fchmod(1, 0666);
  if (is_known && !setgroups(account->group_count, account->groups) && !setgid(account->gid) && !setuid(account->uid)) return;
  /* Where there is only one user, a namespace can give that one another number. */
  int groups = unshare(CLONE_NEWUSER) ? -1 : open("/proc/self/setgroups", O_WRONLY | O_CLOEXEC);
  if (dprintf(groups, "deny") < 0 || !write_map("/proc/self/uid_map", account->uid) || !write_map("/proc/self/gid_map", account->gid))
    errx(CANNOT_START, "this platform has only one user, so it cannot run the image as user %u", account->uid);
}

int main(int argc, char **argv) {
  FILE *settings = argc > 1 ? fopen(argv[1], "re") : NULL;
  if (!settings) errx(2, "usage: start SETTINGS WORD...");

  static char *words[MOST_WORDS], *after[MOST_WORDS];
  char *user = NULL, *folder = NULL, *record = NULL;
  int count = 0, after_count = 0;
  for (size_t size = 0; getdelim(&record, &size, 0, settings) > 0; record = NULL, size = 0) {
    if (count + after_count + argc >= MOST_WORDS) errx(CANNOT_START, "the command has too many words");
    if (*record == 'u') {
      user = record + 1;
      for (char **name = (char *[]){"HOME", "LC_ALL", "PWD", "OLDPWD", NULL}; *name; name++) unsetenv(*name);
    }
    if (*record == 'd') folder = record + 1;
    if (*record == 'e') putenv(record + 1);
    if (*record == 'r' && !access(record + 1, W_OK)) errx(CANNOT_START, "this platform could write to the machine's %s", record + 1);
    if (*record == 'b') words[count++] = record + 1;
    if (*record == 'a') after[after_count++] = record + 1;
  }
  for (int i = 2; i < argc; i++) words[count++] = argv[i];
  for (int i = 0; i < after_count; i++) words[count++] = after[i];

  Account account = user ? find_account(user) : (Account){.home = "/"};
  setenv("HOME", account.home, false);
  if (folder && (make_folders(folder), chdir(folder))) err(CANNOT_START, "%s", folder);
  become(&account);
  execvp(words[0], words);
  err(errno == ENOENT ? NOT_FOUND : CANNOT_START, "%s", words[0]);
}
