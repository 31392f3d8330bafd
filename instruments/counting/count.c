/* Runs a command inside a platform, and ends its output with what it did.
 *
 *   tare-count usage   alone|served COMMAND...   the kernel's counters, as JSON
 *   tare-count SECONDS alone|served COMMAND...   strace's summary of at most its first SECONDS
 *   tare-count list    alone|served COMMAND...   its first calls, as strace lists them
 *
 * With `served`, the server that was started earlier counts too. */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

enum { MOST_SERVERS = 1024, KERNEL_THREAD = 0x200000, POLL_MICROSECONDS = 1000, ATTACH_SECONDS = 10 };
enum { LIST_SECONDS = 2, LIST_BYTES = 1 << 20 };

/* Ticks and faults include those of ended children. */
struct process { long pid, flags, started, user, system, minor, major, children_minor; char state; };
struct counters { double user, system; long minor, major, voluntary, forced, children_minor, received, sent; };

static bool read_process(long pid, struct process *found) {
  char path[64], line[1024];
  snprintf(path, sizeof path, "/proc/%ld/stat", pid);
  FILE *file = fopen(path, "re");
  char *rest = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
  if (file) fclose(file);
  long major, user, system;
  *found = (struct process){.pid = pid};
  if (!rest || sscanf(rest, ") %c %*d %*d %*d %*d %*d %ld %ld %ld %ld %ld %ld %ld %ld %ld %*d %*d %*d %*d %ld", &found->state,
                      &found->flags, &found->minor, &found->children_minor, &found->major, &major, &found->user,
                      &found->system, &user, &system, &found->started) != 11) return false;
  found->minor += found->children_minor, found->major += major, found->user += user, found->system += system;
  return true;
}

static long read_status(const char *path, const char *name) {
  char line[256];
  long value = 0;
  FILE *file = fopen(path, "re");
  while (file && fgets(line, sizeof line, file))
    if (!strncmp(line, name, strlen(name))) value = atol(line + strlen(name));
  if (file) fclose(file);
  return value;
}

/* Each network namespace has a file of its own here, and anyone may look at it. */
static ino_t network_of(long pid) {
  char path[64];
  struct stat status;
  snprintf(path, sizeof path, "/proc/%ld/net/dev", pid);
  return stat(path, &status) ? 0 : status.st_ino;
}

/* They are younger than the agent, and on its network. Natively, the load generator is in sight too, but is on neither. */
static int find_servers(struct process *servers) {
  struct process agent;
  int count = 0;
  DIR *folder = opendir("/proc");
  if (!folder || !read_process(getppid(), &agent)) errx(1, "/proc cannot be read");
  for (struct dirent *entry; count < MOST_SERVERS && (entry = readdir(folder));) {
    long pid = atol(entry->d_name);
    struct process *one = &servers[count];
    count += pid > 1 && pid != getpid() && pid != agent.pid && read_process(pid, one) && one->started >= agent.started &&
             one->state != 'Z' && !(one->flags & KERNEL_THREAD) && network_of(pid) == network_of(getpid());
  }
  closedir(folder);
  return count;
}

static struct counters read_counters(bool served) {
  static struct process servers[MOST_SERVERS];
  struct counters sum = {0};
  for (int i = 0, count = served ? find_servers(servers) : 0; i < count; i++) {
    double tick = 1.0 / sysconf(_SC_CLK_TCK);
    sum.user += servers[i].user * tick, sum.system += servers[i].system * tick;
    sum.minor += servers[i].minor, sum.major += servers[i].major, sum.children_minor += servers[i].children_minor;
    char pattern[64];
    glob_t threads = {0};
    snprintf(pattern, sizeof pattern, "/proc/%ld/task/*/status", servers[i].pid);
    glob(pattern, 0, NULL, &threads);
    for (size_t thread = 0; thread < threads.gl_pathc; thread++) {
      sum.voluntary += read_status(threads.gl_pathv[thread], "voluntary_ctxt_switches:");
      sum.forced += read_status(threads.gl_pathv[thread], "nonvoluntary_ctxt_switches:");
    }
    globfree(&threads);
  }
  char line[512];
  long received, sent;
  FILE *cards = fopen("/proc/net/dev", "re");
  while (cards && fgets(line, sizeof line, cards))
    if (sscanf(line, "%*[^:]: %*d %ld %*d %*d %*d %*d %*d %*d %*d %ld", &received, &sent) == 2)
      sum.received += received, sum.sent += sent;
  if (cards) fclose(cards);
  return sum;
}

static int exit_status(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

static double to_seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

static int count_usage(bool served, char **command) {
  struct counters before = read_counters(served);
  struct rusage own;
  int status;
  pid_t child = fork();
  if (!child) execvp(command[0], command), err(127, "%s", command[0]);
  if (child < 0 || wait4(child, &status, 0, &own) < 0) err(1, "waiting");
  if (status) return exit_status(status);
  struct counters after = read_counters(served);
#define SERVERS(name) (after.name - before.name)
  printf("\ntare-count: {\"user\": %.6f, \"system\": %.6f, \"minor_faults\": %ld, \"major_faults\": %ld, "
         "\"packets_received\": %ld, \"packets_sent\": %ld",
         to_seconds(own.ru_utime) + SERVERS(user), to_seconds(own.ru_stime) + SERVERS(system),
         own.ru_minflt + SERVERS(minor), own.ru_majflt + SERVERS(major), SERVERS(received), SERVERS(sent));
  /* The switches of a server's child are lost when it ends. */
  if (!SERVERS(children_minor))
    printf(", \"voluntary_switches\": %ld, \"forced_switches\": %ld", own.ru_nvcsw + SERVERS(voluntary), own.ru_nivcsw + SERVERS(forced));
  if (!served) printf(", \"blocks_read\": %ld, \"blocks_written\": %ld", own.ru_inblock, own.ru_oublock);
  puts("}");
  return 0;
}

static bool has_ended(pid_t pid) {
  siginfo_t info = {0};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

static pid_t start_strace(const struct process *traced, int count, bool lists, int output) {
  /* A parent's wait would count its child's time again. */
  char *words[MOST_SERVERS + 16] = {STRACE, "-fqcw", "-Uname,calls,total-time", "-etrace=!wait4,waitid"};
  /* Paths are listed in full, even where other text is left out. */
  if (lists) words[1] = "-fq", words[2] = "-y", words[3] = "-s0";
  for (int i = 0; i < count; i++)
    if (asprintf(&words[4 + i], "-p%ld", traced[i].pid) < 0) err(1, "asprintf");
  pid_t pid = fork();
  if (!pid) dup2(output, 2), signal(SIGINT, SIG_DFL), execv(words[0], words), err(127, "strace");
  if (pid < 0) err(1, "fork");
  return pid;
}

static int trace(double limit, bool lists, bool served, char **command) {
  static struct process traced[MOST_SERVERS];
  int count = served ? find_servers(traced) : 1, ready[2], gate[2], output = memfd_create("trace", MFD_CLOEXEC), status;
  if (!count) errx(1, "no process of the server is in sight");
  char byte, path[64];
  if (pipe2(ready, O_CLOEXEC) || pipe2(gate, O_CLOEXEC)) err(1, "pipe");
  pid_t child = fork();
  if (child < 0) err(1, "fork");
  if (!child) {
    /* Yama lets only an ancestor trace a process, unless that asks. */
    prctl(PR_SET_PTRACER, getppid());
    close(ready[1]), close(gate[1]);
    while (read(gate[0], &byte, 1) > 0) continue;
    execvp(command[0], command), err(127, "%s", command[0]);
  }
  close(ready[1]);
  if (read(ready[0], &byte, 1) < 0 || output < 0) err(1, "pipe");
  /* The command of a service only waits for the load to end. */
  if (!served) traced[0].pid = child;
  pid_t tracer = start_strace(traced, count, lists, output);
  /* strace attaches in order, so it has all once it has the last. */
  snprintf(path, sizeof path, "/proc/%ld/status", traced[count - 1].pid);
  for (double until = now() + ATTACH_SECONDS; !read_status(path, "TracerPid:") && !has_ended(tracer) && now() < until;)
    usleep(POLL_MICROSECONDS);
  bool is_attached = read_status(path, "TracerPid:");
  close(gate[1]);

  for (double until = now() + limit; !has_ended(child) && now() < until && lseek(output, 0, SEEK_CUR) < LIST_BYTES;)
    usleep(POLL_MICROSECONDS);
  bool is_whole = has_ended(child);
  kill(tracer, SIGINT);
  waitpid(child, &status, 0);
  if (status) return exit_status(status);
  printf("\ntare-count: %s\n", !is_attached ? "refused" : is_whole ? "whole" : "cut");
  if (waitpid(tracer, NULL, 0) < 0 || lseek(output, 0, SEEK_SET)) err(1, "strace");
  for (FILE *text = fdopen(output, "r"); fread(&byte, 1, 1, text);) putchar(byte);
  return 0;
}

int main(int argc, char **argv) {
  if (argc < 4) errx(2, "usage: tare-count usage|SECONDS|list alone|served COMMAND...");
  bool served = !strcmp(argv[2], "served"), lists = !strcmp(argv[1], "list");
  if (!strcmp(argv[1], "usage")) return count_usage(served, argv + 3);
  return trace(lists ? LIST_SECONDS : atof(argv[1]), lists, served, argv + 3);
}
