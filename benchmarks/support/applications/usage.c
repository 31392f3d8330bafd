/* The CPU time, memory and disk reads of the processes that group.c started, and of their descendants. */
#include <dirent.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <tare.h>
#include <unistd.h>

static const char *contents(const char *process, const char *name) {
  static char text[2048];
  snprintf(text, sizeof text, "/proc/%s/%s", process, name);
  FILE *file = fopen(text, "r");
  text[file ? fread(text, 1, sizeof text - 1, file) : 0] = 0;
  if (file) fclose(file);
  return text;
}

/* In KiB. Only its own user may read a process's proportional set, and no one may if it has changed its user since it
 * started. Such a process counts with its anonymous memory, which leaves out the files that it shares. */
static long memory_of(const char *process) {
  char folder[300];
  struct stat owner = {0};
  snprintf(folder, sizeof folder, "/proc/%s", process);
  stat(folder, &owner);
  setfsgid(owner.st_gid), setfsuid(owner.st_uid);
  const char *line = strstr(contents(process, "smaps_rollup"), "\nPss:");
  setfsuid(geteuid()), setfsgid(getegid());
  if (!line) line = strstr(contents(process, "status"), "\nRssAnon:");
  return line ? atol(strchr(line, ':') + 1) : 0;
}

/* Prints CPU seconds, KiB and major faults. Memory is the proportional set, so that a shared library counts once. */
void print_usage(const pid_t *sessions, int count) {
  struct rusage ended;
  getrusage(RUSAGE_CHILDREN, &ended);
  double seconds = ended.ru_utime.tv_sec + ended.ru_stime.tv_sec + (ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) / 1e6;
  long memory = 0, faults = ended.ru_majflt;

  DIR *folder = opendir("/proc");
  for (struct dirent *entry; (entry = readdir(folder));) {
    pid_t pid = atoi(entry->d_name), session = pid ? getsid(pid) : -1;
    bool ours = false;
    for (int i = 0; i < count; i++) ours |= session > 0 && sessions[i] == session;
    const char *rest = ours ? strrchr(contents(entry->d_name, "stat"), ')') : NULL;
    long major, user, system;
    if (!rest || sscanf(rest, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %ld %*u %*u %*u %ld %ld", &major, &user, &system) < 3)
      continue;
    /* Its own time to the nanosecond, since ticks are too coarse for a process that mostly waits. */
    clockid_t clock;
    struct timespec own = {0};
    if (!clock_getcpuclockid(pid, &clock)) clock_gettime(clock, &own);
    seconds += own.tv_sec + own.tv_nsec / 1e9 + (user + system) / (double)sysconf(_SC_CLK_TCK);
    faults += major;
    memory += memory_of(entry->d_name);
  }
  closedir(folder);
  printf("%.6f usage - %.6f %ld %ld\n", now(), seconds, memory, faults);
}
