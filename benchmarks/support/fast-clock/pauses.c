/* Pauses a tool as it reads its clock, so that platforms can take turns within one run of it. The tool itself notes
 * when it stops and goes on, so no part of handing the turn over is on its clock, and a slow call is on it in full.
 * The tool must be one process, and each thread that works must read the clock often.
 *
 * TARE_TURN is a turn's length in microseconds. Each turn begins with a line from the runner on descriptor 3, and
 * ends with a report like those of nix/sandbox/agent.sh. TARE_CPU, if it is set, is the CPU to run on.
 * With TARE_PAUSE_AFTER_SYNC, a turn ends after each call of sync and nowhere else, however long it takes. */
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RUNNER 3
/* What brought the runner's line, such as an engine's daemon, has this long to go idle before the clock starts. */
#define SETTLING_NANOSECONDS 150000

/* In fast-clock.c and queues.c. */
long long true_nanoseconds(void);
bool settle_queues(void);

/* In nanoseconds. The deadline is the end of this turn, by the tool's clock. */
static long long turn_length;
static atomic_llong time_paused, deadline;
static bool waits_for_sync, is_called;
static char seal[17];
/* The thread that pauses holds this, and the others wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Waits for the runner's line. If the runner has gone, the tool runs on to its end. */
static void await_turn(long long stopped_at) {
  char line[64] = "";
  size_t length = 0;
  while (length < sizeof line - 1 && read(RUNNER, line + length, 1) == 1 && line[length] != '\n') length++;
  is_called = sscanf(line, "seal=%16[0-9a-f]", seal) == 1;
  for (long long until = true_nanoseconds() + SETTLING_NANOSECONDS; true_nanoseconds() < until;) sched_yield();
  time_paused = true_nanoseconds() - stopped_at;
  deadline = is_called && !waits_for_sync ? stopped_at + turn_length : LLONG_MAX;
}

static void keep_to_cpu(int cpu) {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) || !CPU_ISSET(cpu, &cpus)) return;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
}

void begin_pauses(void) {
  const char *turn = getenv("TARE_TURN"), *cpu = getenv("TARE_CPU");
  if (!turn) return;
  if (cpu) keep_to_cpu(atoi(cpu));
  waits_for_sync = getenv("TARE_PAUSE_AFTER_SYNC");
  turn_length = atoll(turn) * 1000;
  await_turn(true_nanoseconds());
}

/* This writes out every platform's files, so no other may be in the middle of writing its own. */
void sync(void) {
  syscall(SYS_sync);
  if (waits_for_sync && is_called) deadline = 0;
}

static void end_turn(void) {
  /* A tool whose queues are still at work has the next turn too. */
  if (!settle_queues()) {
    deadline = true_nanoseconds() - time_paused + turn_length;
    return;
  }
  long long stopped_at = true_nanoseconds() - time_paused;
  dprintf(STDOUT_FILENO, "\036%stare paused 0\n", seal);
  await_turn(stopped_at);
}

/* The time without the pauses. If the turn is over, this returns in the next one. */
long long unpaused_nanoseconds(void) {
  if (!turn_length) return true_nanoseconds();
  /* Within a turn no thread waits for another. If a pause comes between these lines, `now` is past the old deadline. */
  long long end = deadline;
  long long paused = time_paused;
  long long now = true_nanoseconds() - paused;
  if (now < end) return now;
  pthread_mutex_lock(&lock);
  if (true_nanoseconds() - time_paused >= deadline) end_turn();
  now = true_nanoseconds() - time_paused;
  pthread_mutex_unlock(&lock);
  return now;
}
