/* Starts, watches and stops a server inside a platform.
 *
 *   service start PORT SECONDS SERVER...   returns once the server accepts a connection, and leaves it running
 *   service check PORT                     prints "listening" if it still does
 *   service stop
 *   service reach HOST PORT                at the peer: succeeds if a connection is accepted
 *   service time SHELL LAUNCH STEPS        from outside: times a platform until its load has ended */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

/* Every platform has a /tmp of its own. */
#define PID_FILE "/tmp/.tare-service.pid"
#define LOG_FILE "/tmp/.tare-service.log"
enum { LOG_TAIL = 2000, POLL_MICROSECONDS = 1000, CONNECT_SECONDS = 10, STOP_SECONDS = 2 };

static bool accepts(const char *host, int port) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = inet_addr(host)};
  int connection = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){CONNECT_SECONDS}, sizeof(struct timeval));
  bool accepted = !connect(connection, (void *)&address, sizeof address);
  close(connection);
  return accepted;
}

static bool is_listening(int port) { return accepts("127.0.0.1", port); }

/* Prints the end of the server's output, and then the cause with the last line of that. */
static int fail(const char *cause) {
  char tail[LOG_TAIL + 1] = "";
  int log = open(LOG_FILE, O_RDONLY);
  if (lseek(log, -LOG_TAIL, SEEK_END) < 0) lseek(log, 0, SEEK_SET);
  ssize_t length = read(log, tail, LOG_TAIL);
  while (length > 0 && tail[length - 1] == '\n') tail[--length] = 0;
  char *last = strrchr(tail, '\n');
  fprintf(stderr, "%s\nfailed: %s. It said: %s\n", tail, cause, length <= 0 ? "nothing" : last ? last + 1 : tail);
  return 1;
}

static void stop(void) {
  FILE *file = fopen(PID_FILE, "r");
  int group, port;
  if (file && fscanf(file, "%d %d", &group, &port) == 2 && group > 1) {
    kill(-group, SIGTERM);
    /* No one may reap the server, so its port says when it has gone. */
    for (double until = now() + STOP_SECONDS; is_listening(port) && now() < until;) usleep(POLL_MICROSECONDS);
    kill(-group, SIGKILL);
  }
  unlink(PID_FILE);
}

static int start(int port, double seconds, char **server) {
  stop();
  if (is_listening(port)) errx(1, "something else listens on port %d already", port);
  int log = open(LOG_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  FILE *file = fopen(PID_FILE, "we");
  if (log < 0 || !file) err(1, "/tmp");
  pid_t pid = fork();
  if (!pid) {
    setsid();
    dup2(log, 1);
    dup2(log, 2);
    execvp(server[0], server);
    err(127, "%s", server[0]);
  }
  fprintf(file, "%d %d\n", pid, port);
  fclose(file);

  char cause[100];
  for (double until = now() + seconds; !is_listening(port); usleep(POLL_MICROSECONDS)) {
    int status;
    if (waitpid(pid, &status, WNOHANG) == pid) {
      int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      snprintf(cause, sizeof cause, "the server ended with status %d before it listened on port %d", code, port);
      return fail(code ? cause : "the server ended before it listened. It must stay in the foreground");
    }
    if (now() > until) {
      stop();
      snprintf(cause, sizeof cause, "the server did not listen on port %d within %g s", port, seconds);
      return fail(cause);
    }
  }
  return 0;
}

/* LAUNCH is a line of shell that starts `sh -c` in the platform. The stopwatch's line ends the load's output. */
static int time_launch(const char *shell, const char *launch, const char *steps) {
  char *command, *line = NULL;
  size_t size = 0;
  if (setenv("STEPS", steps, 1) || asprintf(&command, "%s \"$STEPS\" 2>&1", launch) < 0) err(1, "memory");
  int ends[2], status;
  if (pipe2(ends, O_CLOEXEC)) err(1, "pipe");
  double started = now();
  /* An engine's root may have no /bin/sh for popen. */
  if (!fork()) {
    dup2(ends[1], 1);
    execl(shell, "sh", "-c", command, NULL);
    err(127, "%s", shell);
  }
  close(ends[1]);
  FILE *output = fdopen(ends[0], "r");
  while (getline(&line, &size, output) > 0) {
    double seconds = now() - started;
    fputs(line, stdout);
    if (!strncmp(line, "tare-stopwatch:", strlen("tare-stopwatch:"))) printf("answered after %.6f s\n", seconds);
  }
  return wait(&status) < 0 || status != 0;
}

int main(int argc, char **argv) {
  const char *verb = argc > 1 ? argv[1] : "";
  if (argc > 4 && !strcmp(verb, "start")) return start(atoi(argv[2]), atof(argv[3]), argv + 4);
  if (argc == 3 && !strcmp(verb, "check")) return is_listening(atoi(argv[2])) ? puts("listening") < 0 : fail("the server has stopped");
  if (argc == 2 && !strcmp(verb, "stop")) return stop(), 0;
  if (argc == 4 && !strcmp(verb, "reach")) return !accepts(argv[2], atoi(argv[3]));
  if (argc == 5 && !strcmp(verb, "time")) return time_launch(argv[2], argv[3], argv[4]);
  errx(2, "usage: service start|check|stop|reach|time ARGUMENT...");
}
