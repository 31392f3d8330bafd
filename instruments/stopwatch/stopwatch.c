/* Usage: stopwatch COMMAND...
 * Runs the command, and ends its output with a line that gives its time. */
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

static double to_seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

static bool has_living_children(void) {
  pid_t ended;
  while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) continue;
  return ended == 0;
}

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: stopwatch COMMAND...\n", stderr), 2;

  /* Whatever the command leaves running becomes a child of this process. */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  int status;
  struct rusage usage;
  double start = now();
  pid_t child = fork();
  if (child == 0) execvp(argv[1], argv + 1), perror(argv[1]), _exit(127);
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) return perror("stopwatch"), 1;
  double seconds = now() - start;
  if (status) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

  printf("\ntare-stopwatch: {\"seconds\": %.9f, \"cpu_seconds\": %.6f, \"left_running\": %s}\n", seconds,
         to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime), has_living_children() ? "true" : "false");
}
