/* The parent of a server and of all that it leaves behind. Only a parent can learn how a process ended. */
#define _GNU_SOURCE
#include <descendants.h>
#include <err.h>
#include <sys/prctl.h>

enum { STOP_SECONDS = 2, POLL_MICROSECONDS = 1000 };

/* Reaps what has ended, records the server's status, and returns whether any process is left. */
static bool reap(pid_t server, int record) {
  pid_t ended;
  for (int status; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
    if (ended == server) dprintf(record, "%d\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return ended == 0;
}

/* Runs the server until SIGTERM comes, and then ends it with all its descendants. It does not return.
 * `record` gets a line with this process's number, and another with the server's status once that has ended. */
void keep(char **command, int record) {
  sigset_t awaited, before;
  sigemptyset(&awaited), sigaddset(&awaited, SIGCHLD), sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  dprintf(record, "%d\n", getpid());
  pid_t server = fork();
  if (server < 0) err(1, "fork");
  if (!server) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    setsid();
    execvp(command[0], command);
    err(127, "%s", command[0]);
  }
  while (sigwaitinfo(&awaited, NULL) != SIGTERM) reap(server, record);

  kill(-server, SIGTERM);
  for (double until = now() + STOP_SECONDS; reap(server, record) && !kill(server, 0) && now() < until;)
    usleep(POLL_MICROSECONDS);
  kill_descendants();
  exit(0);
}
