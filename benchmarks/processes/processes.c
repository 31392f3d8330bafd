/* Usage: processes call|spawn|switch COUNT
 * Times what a sandbox intercepts or accounts for: system calls, new processes, and switches between two processes. */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

enum { CHILD_STATUS = 7 };

static int report(long count, double started, bool correct, const char *proof) {
  printf("{\"rate\": %.3f, ", count / (now() - started));
  return conclude(correct, proof);
}

static int call(long count) {
  long parent = getppid(), same = 0;
  double started = now();
  for (long i = 0; i < count; i++) same += syscall(SYS_getppid) == parent;
  return report(count, started, same == count, "every call named the same parent");
}

static int spawn(long count) {
  long ended = 0;
  double started = now();
  for (long i = 0; i < count; i++) {
    int status;
    pid_t child = fork();
    if (child < 0) err(1, "fork");
    if (!child) {
      execl("/proc/self/exe", "processes", "end", NULL);
      _exit(1);
    }
    ended += waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == CHILD_STATUS;
  }
  return report(count, started, ended == count, "every child ran the program");
}

/* On two CPUs the processes would wake each other and never switch. Every platform uses the first that it may. */
static void keep_to_one_cpu(void) {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus)) err(1, "sched_getaffinity");
  int first = 0;
  while (!CPU_ISSET(first, &cpus)) first++;
  CPU_ZERO(&cpus);
  CPU_SET(first, &cpus);
  if (sched_setaffinity(0, sizeof cpus, &cpus)) err(1, "sched_setaffinity");
}

static bool pass(long *token, int to, int from) {
  return write(to, token, sizeof *token) == sizeof *token && read(from, token, sizeof *token) == sizeof *token;
}

static int switch_between(long count) {
  int there[2], back[2];
  long token = 0, trips = (count + 1) / 2;
  keep_to_one_cpu();
  if (pipe(there) || pipe(back)) err(1, "pipe");
  if (!fork()) {
    close(there[1]);
    while (pass(&token, back[1], there[0])) token++;
    _exit(0);
  }
  close(back[1]);
  if (read(back[0], &token, sizeof token) != sizeof token) errx(1, "the second process did not start");
  double started = now();
  for (long i = 0; i < trips && pass(&token, there[1], back[0]);) i++;
  int status = report(2 * trips, started, token == trips, "the other process counted every trip");
  close(there[1]);
  wait(NULL);
  return status;
}

int main(int argc, char **argv) {
  const char *usage = "processes call|spawn|switch COUNT";
  long count;
  if (argc == 2 && !strcmp(argv[1], "end")) return CHILD_STATUS;
  read_arguments(argc - 1, argv + 1, usage, 2000000000, 1, &count);
  if (!strcmp(argv[1], "call")) return call(count);
  if (!strcmp(argv[1], "spawn")) return spawn(count);
  if (!strcmp(argv[1], "switch")) return switch_between(count);
  errx(2, "usage: %s", usage);
}
