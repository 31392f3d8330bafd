/* Usage, as a container's entry point: tare-terminal COMMAND...
 * Gives the command a terminal for its output and another for its errors, and passes on what it prints.
 * An engine's own --tty would take the input too, on which Tare talks to the container. */
#define _GNU_SOURCE
#include <err.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUTS = 2, CHUNK = 32768, LAST_READS = 1000, NOT_FOUND = 127 };

/* The terminal has put a carriage return before each newline. `has_return` says that the last byte read was one. */
static void pass_on(int terminal, int output, bool *has_return) {
  static char shown[CHUNK], printed[CHUNK + 1];
  ssize_t length = read(terminal, shown, CHUNK), kept = 0;
  for (ssize_t i = 0; i < length; i++) {
    if (*has_return && shown[i] != '\n') printed[kept++] = '\r';
    if (!(*has_return = shown[i] == '\r')) printed[kept++] = shown[i];
  }
  for (ssize_t done = 0, written; done < kept; done += written)
    if ((written = write(output, printed + done, kept - done)) < 0) err(1, "passing the output on");
}

int main(int argc, char **argv) {
  if (argc < 2) errx(2, "usage: tare-terminal COMMAND...");
  struct pollfd watched[OUTPUTS + 1];
  int theirs[OUTPUTS];
  for (int i = 0; i < OUTPUTS; i++) {
    if (openpty(&watched[i].fd, &theirs[i], NULL, NULL, &(struct winsize){24, 80, 0, 0})) err(1, "no terminal");
    watched[i].events = POLLIN;
  }
  sigset_t endings, before;
  sigemptyset(&endings), sigaddset(&endings, SIGCHLD), sigprocmask(SIG_BLOCK, &endings, &before);
  watched[OUTPUTS] = (struct pollfd){signalfd(-1, &endings, SFD_CLOEXEC), POLLIN, 0};
  pid_t child = fork();
  if (child < 0 || watched[OUTPUTS].fd < 0) err(1, "starting %s", argv[1]);
  if (!child) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    for (int i = 0; i < OUTPUTS; i++) dup2(theirs[i], i + 1), close(theirs[i]), close(watched[i].fd);
    execvp(argv[1], argv + 1);
    err(NOT_FOUND, "%s", argv[1]);
  }

  /* A process that the command leaves may print without end, so only what a terminal can hold is read after it. */
  bool has_ended = false, has_return[OUTPUTS] = {false};
  int status = 0;
  for (int reads = 0; reads < LAST_READS && poll(watched, OUTPUTS + 1, has_ended ? 0 : -1); reads += has_ended) {
    for (int i = 0; i < OUTPUTS; i++)
      if (watched[i].revents) pass_on(watched[i].fd, i + 1, &has_return[i]);
    if (!watched[OUTPUTS].revents || read(watched[OUTPUTS].fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) < 0)
      continue;
    /* As the container's first process, it reaps every orphan. */
    for (int ended, how; (ended = waitpid(-1, &how, WNOHANG)) > 0;)
      if (ended == child) has_ended = true, status = how;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
