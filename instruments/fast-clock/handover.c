/* Ends a turn and waits for the next. The runner calls in one of two ways, and is answered in the same way.
 *
 * Through the agent, a turn begins with a line on descriptor 3, lasts TARE_TURN microseconds, and ends with a report
 * like those of nix/sandbox/agent.sh. That reaches every platform.
 *
 * Directly, it begins with its length on one pipe, and ends with a byte on another. The runner opens them through
 * /proc, in src/tare_runner/sandbox/direct_line.py. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define AGENT 3
#define CALLS 200
#define REPORTS 201
/* What brought the call has this long to go idle before the clock starts: an engine's daemon, or only the runner. */
#define AGENT_SETTLING_NANOSECONDS 150000
#define DIRECT_SETTLING_NANOSECONDS 10000

/* In fast-clock.c. */
long long true_nanoseconds(void);

static long long usual_length;
static char seal[17];
static bool is_direct;

/* The other end stays open too, so that the pipe is not broken while the runner does not hold it. */
static void make_pipe(int end, int descriptor) {
  int ends[2];
  if (!pipe2(ends, O_CLOEXEC)) dup3(ends[end], descriptor, O_CLOEXEC);
}

void begin_handovers(long long length) {
  usual_length = length;
  make_pipe(0, CALLS);
  make_pipe(1, REPORTS);
}

bool is_called_directly(void) { return is_direct; }

static long long read_agents_call(void) {
  char line[64] = "";
  size_t length = 0;
  while (length < sizeof line - 1 && read(AGENT, line + length, 1) == 1 && line[length] != '\n') length++;
  return sscanf(line, "seal=%16[0-9a-f]", seal) == 1 ? usual_length : 0;
}

static long long read_direct_call(void) {
  uint32_t microseconds;
  return read(CALLS, &microseconds, sizeof microseconds) == sizeof microseconds ? microseconds * 1000LL : 0;
}

/* Returns the length of the turn in nanoseconds, or 0 if the runner has gone. */
long long await_call(void) {
  struct pollfd ways[] = {{.fd = AGENT, .events = POLLIN}, {.fd = CALLS, .events = POLLIN}};
  while (poll(ways, 2, -1) < 0 && errno == EINTR) continue;
  is_direct = ways[1].revents & POLLIN;
  long long length = is_direct ? read_direct_call() : read_agents_call();
  long long settling = is_direct ? DIRECT_SETTLING_NANOSECONDS : AGENT_SETTLING_NANOSECONDS;
  for (long long until = true_nanoseconds() + settling; true_nanoseconds() < until;) sched_yield();
  return length;
}

void report_pause(void) {
  if (is_direct) (void)!write(REPORTS, "", 1);
  else dprintf(STDOUT_FILENO, "\036%stare paused 0\n", seal);
}
