/* The CPU time, memory and disk reads of the processes that group.c started, and of their descendants. */
#include <descendants.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/stat.h>

static const char *contents(pid_t process, const char *name) {
  static char text[2048];
  snprintf(text, sizeof text, "/proc/%d/%s", process, name);
  FILE *file = fopen(text, "r");
  text[file ? fread(text, 1, sizeof text - 1, file) : 0] = 0;
  if (file) fclose(file);
  return text;
}

/* In KiB. Only its own user may read a process's proportional set, and no one here may if it has changed its user since
 * it started. Such a process counts with its anonymous memory, and is listed in `hidden` for supervisor/memory.py. */
static long memory_of(pid_t process, FILE *hidden) {
  char folder[64], namespace[64] = "";
  struct stat owner = {0};
  snprintf(folder, sizeof folder, "/proc/%d", process);
  stat(folder, &owner);
  setfsgid(owner.st_gid), setfsuid(owner.st_uid);
  const char *line = strstr(contents(process, "smaps_rollup"), "\nPss:");
  setfsuid(geteuid()), setfsgid(getegid());
  if (line) return atol(strchr(line, ':') + 1);
  if (!(line = strstr(contents(process, "status"), "\nRssAnon:"))) return 0;
  long anonymous = atol(strchr(line, ':') + 1);
  if (readlink("/proc/self/ns/pid", namespace, sizeof namespace - 1) > 0) fprintf(hidden, " %s,%d,%ld", namespace, process, anonymous);
  return anonymous;
}

/* Prints CPU seconds, KiB and major faults. Memory is the proportional set, so that a shared library counts once. */
void print_usage(void) {
  struct rusage ended;
  getrusage(RUSAGE_CHILDREN, &ended);
  double seconds = ended.ru_utime.tv_sec + ended.ru_stime.tv_sec + (ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) / 1e6;
  long memory = 0, faults = ended.ru_majflt;

  char *hidden_text;
  size_t hidden_size;
  FILE *hidden = open_memstream(&hidden_text, &hidden_size);
  DIR *processes = opendir("/proc");
  for (pid_t pid; (pid = next_descendant(processes));) {
    const char *rest = strrchr(contents(pid, "stat"), ')');
    long major, user, system;
    if (!rest || sscanf(rest, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %ld %*u %*u %*u %ld %ld", &major, &user, &system) < 3)
      continue;
    /* Its own time to the nanosecond, since ticks are too coarse for a process that mostly waits. */
    clockid_t clock;
    struct timespec own = {0};
    if (!clock_getcpuclockid(pid, &clock)) clock_gettime(clock, &own);
    seconds += own.tv_sec + own.tv_nsec / 1e9 + (user + system) / (double)sysconf(_SC_CLK_TCK);
    faults += major;
    memory += memory_of(pid, hidden);
  }
  closedir(processes);
  fclose(hidden);
  printf("%.6f usage - %.6f %ld %ld%s\n", now(), seconds, memory, faults, hidden_text);
  free(hidden_text);
}
