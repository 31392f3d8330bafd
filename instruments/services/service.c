/* Starts, watches and stops a server inside a platform.
 *
 *   service start PORT SECONDS SERVER...   returns once the server accepts a connection, and leaves it running
 *   service watch PORT COMMAND...          runs the command, and checks the server before and after it
 *   service stop                           ends the server, and every process that it has started
 *   service reach HOST PORT                at the peer: succeeds if a connection is accepted
 *   service time SHELL LAUNCH STEPS        from outside: times a platform until its load has ended */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

/* Every platform has a /tmp of its own. */
#define RECORD_FILE "/tmp/.tare-service.record"
#define LOG_FILE "/tmp/.tare-service.log"
enum { LOG_TAIL = 2000, POLL_MICROSECONDS = 1000, CONNECT_SECONDS = 10, DYING_SECONDS = 1 };
/* With these statuses, the last line is the whole cause. src/tare_runner/measure.py knows them. */
enum { SERVER_FAILED = 75, NOT_FOUND = 127 };
enum { RUNNING = -1 };
void keep(char **command, int record);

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
  return SERVER_FAILED;
}

typedef struct {
  int keeper, status;
} Record;

static Record read_record(void) {
  Record record = {0, RUNNING};
  FILE *file = fopen(RECORD_FILE, "re");
  if (file && fscanf(file, "%d %d", &record.keeper, &record.status) < 2) record.status = RUNNING;
  if (file) fclose(file);
  return record;
}

static void stop(void) {
  /* The keeper holds the lock for as long as it lives. */
  int file = open(RECORD_FILE, O_RDONLY | O_CLOEXEC), keeper = read_record().keeper;
  if (keeper > 1 && flock(file, LOCK_EX | LOCK_NB) && !kill(keeper, SIGTERM)) flock(file, LOCK_EX);
  close(file);
  unlink(RECORD_FILE);
}

static int start(int port, double seconds, char **server) {
  stop();
  if (is_listening(port)) errx(1, "something else listens on port %d already", port);
  int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
  int log = open(LOG_FILE, flags, 0666), record = open(RECORD_FILE, flags, 0644);
  if (log < 0 || record < 0 || flock(record, LOCK_EX)) err(1, "/tmp");
  if (!fork()) {
    setsid();
    dup2(log, 1);
    dup2(log, 2);
    keep(server, record);
  }
  close(record);

  char cause[100];
  for (double until = now() + seconds; !is_listening(port); usleep(POLL_MICROSECONDS)) {
    int status = read_record().status;
    if (status != RUNNING) {
      snprintf(cause, sizeof cause, "the server ended with status %d before it listened on port %d", status, port);
      fail(status ? cause : "the server ended before it listened. It must stay in the foreground");
      return status == NOT_FOUND ? NOT_FOUND : SERVER_FAILED;
    }
    if (now() > until) {
      stop();
      snprintf(cause, sizeof cause, "the server did not listen on port %d within %g s", port, seconds);
      return fail(cause);
    }
  }
  return 0;
}

/* A worker may hold the port after the server has died, and a server may outlive the worker that listened. */
static int check(int port, const char *when) {
  bool listens = is_listening(port);
  /* A process closes its port before its parent learns that it has ended. */
  for (double until = now() + DYING_SECONDS; !listens && read_record().status == RUNNING && now() < until;)
    usleep(POLL_MICROSECONDS);
  int status = read_record().status;
  /* One that ended well and still listens has only gone into the background. */
  if (listens && (status == RUNNING || status == 0)) return 0;
  char cause[100];
  if (status == RUNNING) snprintf(cause, sizeof cause, "the server stopped listening on port %d %s", port, when);
  else snprintf(cause, sizeof cause, "the server ended with status %d %s", status, when);
  return fail(cause);
}

static int watch(int port, char **command) {
  if (check(port, "before the load")) return SERVER_FAILED;
  int status;
  pid_t pid = fork();
  if (!pid) execvp(command[0], command), err(127, "%s", command[0]);
  if (pid < 0 || waitpid(pid, &status, 0) < 0) err(1, "%s", command[0]);
  return check(port, "during the load") ? SERVER_FAILED : status != 0;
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
  if (argc > 3 && !strcmp(verb, "watch")) return watch(atoi(argv[2]), argv + 3);
  if (argc == 2 && !strcmp(verb, "stop")) return stop(), 0;
  if (argc == 4 && !strcmp(verb, "reach")) return !accepts(argv[2], atoi(argv[3]));
  if (argc == 5 && !strcmp(verb, "time")) return time_launch(argv[2], argv[3], argv[4]);
  errx(2, "usage: service start|watch|stop|reach|time ARGUMENT...");
}
