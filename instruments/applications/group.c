/* Runs an application's processes inside one container, or with none, and says when each thing happened.
 *
 * It obeys lines on standard input, whose fields are parted by tabs:
 *   env NAME=VALUE | cd FOLDER | start NAME READY ARGUMENT... | kill NAME | signal | together | quiet | quit
 * Processes start one after the other, each when the last has printed its READY text, or after `together` all at once.
 * `signal` sends each SIGUSR1.
 * It prints lines of "SECONDS KIND NAME TEXT", by the monotonic clock, which containers share. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <descendants.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

enum { MOST_PARTS = 512, MOST_WORDS = 256, LONGEST_LINE = 1 << 16 };
static const double USAGE_EVERY = 0.25;
void print_usage(void);

typedef struct {
  int fd;
  size_t used;
  char *text;
} Lines;

typedef struct {
  char *words[MOST_WORDS];
  Lines output;
  bool ready;
} Part;
#define NAME(part) (part)->words[1]
#define READY(part) (part)->words[2]

static Part parts[MOST_PARTS];
static pid_t pids[MOST_PARTS];
static int queued, started;
/* It no longer reads the use of CPU and memory as time goes by. */
static bool quiet;
static bool together;

static void say(const char *kind, const char *name, const char *text) {
  printf("%.6f %s %s %s\n", now(), kind, name, text);
}

/* Hands each whole line to `take`, and returns whether there may be more. */
static bool read_lines(Lines *lines, void (*take)(void *, char *), void *owner) {
  if (!lines->text) lines->text = malloc(LONGEST_LINE + 1);
  ssize_t got = read(lines->fd, lines->text + lines->used, LONGEST_LINE - lines->used);
  lines->used += got > 0 ? got : 0;
  char *start = lines->text, *end = start + lines->used;
  for (char *stop; (stop = memchr(start, '\n', end - start)); start = stop + 1) *stop = 0, take(owner, start);
  if (start < end && (got <= 0 || end - start == LONGEST_LINE)) *end = 0, take(owner, start), start = end;
  memmove(lines->text, start, lines->used = end - start);
  return got > 0;
}

static void heard(void *owner, char *line) {
  Part *part = owner;
  say("out", NAME(part), line);
  if (!part->ready && strstr(line, READY(part))) part->ready = true, say("ready", NAME(part), "");
}

static void start(Part *part) {
  /* On a terminal, programs print each line at once. Into a pipe they would hold it back. */
  int theirs;
  struct termios raw = {.c_cflag = CS8 | CREAD | B38400};
  if (openpty(&part->output.fd, &theirs, NULL, &raw, NULL)) perror("tare-group: no terminal"), exit(1);
  fcntl(part->output.fd, F_SETFD, FD_CLOEXEC);
  say("start", NAME(part), "");
  pid_t pid = pids[part - parts] = fork();
  if (pid < 0) perror("tare-group"), exit(1);
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    dup2(open("/dev/null", O_RDONLY), 0), dup2(theirs, 1), dup2(theirs, 2), close(theirs);
    execvp(part->words[3], part->words + 3);
    perror(part->words[3]), _exit(127);
  }
  close(theirs);
}

static void end(Part *part, const char *kind) {
  int status;
  char text[16];
  pid_t *pid = &pids[part - parts];
  kill(-*pid, SIGKILL), kill(*pid, SIGKILL), waitpid(*pid, &status, 0);
  snprintf(text, sizeof text, "%d", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  say(kind, NAME(part), text);
  if (part->output.fd >= 0) close(part->output.fd);
  *pid = 0, part->output.fd = -1, part->ready = true;
}

/* A part is left for `end`, which wants its status. */
static void reap_orphans(void) {
  for (siginfo_t ended = {0}; !waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) && ended.si_pid; ended.si_pid = 0) {
    for (int i = 0; i < started; i++)
      if (pids[i] == ended.si_pid) return;
    waitpid(ended.si_pid, NULL, 0);
  }
}

static void obey(void *quit, char *line) {
  Part new = {0};
  char *rest = strdup(line), **words = new.words;
  for (int i = 0; rest && i < MOST_WORDS - 1; i++) words[i] = strsep(&rest, "\t");
  if (!strcmp(words[0], "env")) putenv(words[1]);
  if (!strcmp(words[0], "cd") && (mkdir(words[1], 0755), chdir(words[1]))) perror(words[1]), exit(1);
  if (!strcmp(words[0], "start") && queued < MOST_PARTS) parts[queued++] = new;
  if (!strcmp(words[0], "together")) together = true;
  for (int i = 0; !strcmp(words[0], "signal") && i < started; i++)
    if (pids[i]) kill(pids[i], SIGUSR1);
  if (!strcmp(words[0], "quiet")) quiet = true;
  if (!strcmp(words[0], "quit")) *(bool *)quit = true;
  for (int i = 0; !strcmp(words[0], "kill") && i < started; i++)
    if (pids[i] && !strcmp(NAME(&parts[i]), words[1])) end(&parts[i], "killed");
}

/* Containers with one network namespace talk through loopback, and others by their addresses. */
static void introduce(void) {
  char network[64] = "", *address = "127.0.0.1";
  struct ifaddrs *one = NULL;
  for (getifaddrs(&one); one; one = one->ifa_next)
    if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET && !(one->ifa_flags & IFF_LOOPBACK))
      address = inet_ntoa(((struct sockaddr_in *)one->ifa_addr)->sin_addr);
  if (readlink("/proc/self/ns/net", network, sizeof network - 1) < 0) perror("tare-group: no /proc"), exit(1);
  say("up", address, network);
}

int main(void) {
  Lines input = {0};
  bool quit = false;
  double due = 0;
  clearenv();
  /* A worker that leaves its session is still counted, and does not outlive its application. */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  introduce();
  while (!quit) {
    while (started < queued && (together || !started || parts[started - 1].ready)) start(&parts[started++]);
    if (started && !quiet && now() >= due) print_usage(), due = now() + USAGE_EVERY;
    fflush(stdout);

    struct pollfd watched[MOST_PARTS + 1] = {{0, POLLIN, 0}};
    for (int i = 0; i < started; i++) watched[i + 1] = (struct pollfd){parts[i].output.fd, POLLIN, 0};
    poll(watched, started + 1, USAGE_EVERY * 1000);
    for (int i = 0; i < started; i++) {
      Part *part = &parts[i];
      if (watched[i + 1].revents && read_lines(&part->output, heard, part)) continue;
      if (watched[i + 1].revents) close(part->output.fd), part->output.fd = -1, usleep(1000);
      siginfo_t ended = {0};
      if (pids[i]) waitid(P_PID, pids[i], &ended, WEXITED | WNOHANG | WNOWAIT);
      /* What it printed just before it ended is read first. */
      if (ended.si_pid && poll(&(struct pollfd){part->output.fd, POLLIN, 0}, 1, 0) < 1) end(part, "exit");
    }
    reap_orphans();
    if (watched[0].revents && !read_lines(&input, obey, &quit)) quit = true;
  }
  print_usage();
  for (int i = 0; i < started; i++)
    if (pids[i]) end(&parts[i], "stopped");
  kill_descendants();
}
