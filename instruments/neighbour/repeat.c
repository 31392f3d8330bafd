/* Keeps the user's own neighbour at work in the background.
 *
 * Usage: tare-repeat start COMMAND...   runs it, and again whenever all its processes have ended well
 *        tare-repeat check              prints how often it has ended, or fails with the cause and its last output
 *        tare-repeat stop */
#define _GNU_SOURCE
#include <descendants.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

/* It is beside the working folder, which is the command's own. The supervisor keeps it locked while it lives. */
static const char STATE_FILE[] = "/scratch/neighbour";

typedef struct {
  pid_t supervisor;
  long repeats;
  /* What `wait` said of the first process that did not end well. */
  int status;
  /* The last of the output, as a ring. */
  size_t written;
  char output[2048];
} State;

static volatile State *state;
static int output[2];

static void *keep_last_output(void *unused) {
  static char buffer[1 << 16];
  for (ssize_t length, kept = sizeof state->output; (length = read(output[0], buffer, sizeof buffer)) > 0;)
    for (ssize_t i = length > kept ? length - kept : 0; i < length; i++) state->output[state->written++ % kept] = buffer[i];
  return unused;
}

static void launch(char **command, const sigset_t *awaited) {
  pid_t pid = fork();
  if (pid < 0) err(1, "fork");
  if (pid) return;
  /* A script may signal its whole process group. */
  setpgid(0, 0);
  sigprocmask(SIG_UNBLOCK, awaited, NULL);
  execvp(command[0], command);
  err(127, "%s", command[0]);
}

static void supervise(char **command, const sigset_t *awaited) {
  pthread_t reader;
  if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) || pipe2(output, O_CLOEXEC)) err(1, "supervising");
  /* An image's own user must be able to open its output by name. */
  fchmod(output[1], 0666), dup2(output[1], 1), dup2(output[1], 2);
  if (pthread_create(&reader, NULL, keep_last_output, NULL)) exit(1);
  launch(command, awaited);
  for (int received, status; !state->status && !sigwait(awaited, &received) && received == SIGCHLD;) {
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) state->status = state->status ?: status;
    if (pid < 0 && !state->status) state->repeats++, launch(command, awaited);
  }
  kill_descendants();
  close(1), close(2), close(output[1]);
  pthread_join(reader, NULL);
}

static int check(int file) {
  if (!state->status && flock(file, LOCK_SH | LOCK_NB)) return printf("%ld\n", state->repeats), 0;
  /* Once the supervisor has gone, the output is whole. */
  flock(file, LOCK_SH);
  int status = state->status;
  if (!status) puts("its supervisor was killed");
  else if (WIFSTOPPED(status)) puts("its command was stopped");
  else printf("its command ended with status %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  size_t kept = sizeof state->output, end = state->written;
  for (size_t i = end > kept ? end - kept : 0; i < end; i++) putchar(state->output[i % kept]);
  return 1;
}

int main(int argc, char **argv) {
  bool starts = argc > 2 && !strcmp(argv[1], "start");
  if (!starts && argc != 2) errx(2, "usage: tare-repeat start COMMAND..., tare-repeat check, or tare-repeat stop");
  int file = open(STATE_FILE, O_RDWR | O_CLOEXEC | (starts ? O_CREAT | O_TRUNC : 0), 0600);
  if (file < 0 || ftruncate(file, sizeof(State))) err(1, "%s", STATE_FILE);
  if ((state = mmap(NULL, sizeof(State), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED) err(1, "mmap");
  if (!strcmp(argv[1], "check")) return check(file);
  if (!starts) return !state->supervisor || kill(state->supervisor, SIGTERM) || flock(file, LOCK_SH);

  sigset_t awaited;
  sigemptyset(&awaited), sigaddset(&awaited, SIGCHLD), sigaddset(&awaited, SIGTERM), sigprocmask(SIG_BLOCK, &awaited, NULL);
  pid_t pid = flock(file, LOCK_EX | LOCK_NB) ? -1 : fork();
  if (pid < 0) err(1, "starting");
  if (pid) state->supervisor = pid;
  else supervise(argv + 2, &awaited);
}
