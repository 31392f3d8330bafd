/* Finds and ends what a process has started, whatever session it has moved to. The caller must be a subreaper. */
#pragma once
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

static inline pid_t parent_of(pid_t pid) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%d/stat", pid);
  FILE *file = fopen(text, "re");
  text[file ? fread(text, 1, sizeof text - 1, file) : 0] = 0;
  if (file) fclose(file);
  const char *rest = strrchr(text, ')');
  pid_t parent = 0;
  if (rest) sscanf(rest, ") %*c %d", &parent);
  return parent;
}

/* Returns the next descendant in a listing of /proc, or 0 at its end. */
static inline pid_t next_descendant(DIR *processes) {
  /* Native sees more processes than a container, and must not pay for tracing each again at every reading. */
  static ino_t strangers[4096];
  pid_t self = getpid();
  for (struct dirent *entry; processes && (entry = readdir(processes));) {
    pid_t pid = atoi(entry->d_name), above = pid;
    ino_t *stranger = &strangers[pid % (sizeof strangers / sizeof *strangers)];
    if (*stranger == entry->d_ino) continue;
    while (above > 1)
      if ((above = parent_of(above)) == self) return pid;
    if (above == 1) *stranger = entry->d_ino;
  }
  return 0;
}

/* It gives up after some seconds, since a process that waits for a disk cannot be killed. */
static inline void kill_descendants(void) {
  for (double until = now() + 10; now() < until; usleep(1000)) {
    pid_t pid;
    while ((pid = waitpid(-1, NULL, WNOHANG)) > 0) continue;
    if (pid < 0) return;
    DIR *processes = opendir("/proc");
    while ((pid = next_descendant(processes))) kill(pid, SIGKILL);
    if (processes) closedir(processes);
  }
}
