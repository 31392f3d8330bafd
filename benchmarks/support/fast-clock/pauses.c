/* Pauses a tool as it reads its clock, so that platforms can take turns within one run of it. The tool itself notes
 * when it stops and goes on, so no part of handing the turn over is on its clock, and a slow call is on it in full.
 * The tool must do its work on one thread.
 *
 * TARE_TURN is a turn's length in microseconds. Each turn begins with a line from the runner on descriptor 3, and
 * ends with a report like those of nix/sandbox/agent.sh. TARE_CPU, if it is set, is the CPU to run on. */
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RUNNER 3
/* What brought the runner's line, such as an engine's daemon, has this long to go idle before the clock starts. */
#define SETTLING_NANOSECONDS 150000

/* In fast-clock.c. */
long long true_nanoseconds(void);

/* In nanoseconds. The deadline is the end of this turn, by the tool's clock. */
static long long turn_length, time_paused, deadline;
static char seal[17];
/* The tool's other threads may read the clock too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Waits for the runner's line. If the runner has gone, the tool runs on to its end. */
static void await_turn(long long stopped_at) {
  char line[64] = "";
  size_t length = 0;
  while (length < sizeof line - 1 && read(RUNNER, line + length, 1) == 1 && line[length] != '\n') length++;
  bool is_called = sscanf(line, "seal=%16[0-9a-f]", seal) == 1;
  deadline = is_called ? stopped_at + turn_length : LLONG_MAX;
  for (long long until = true_nanoseconds() + SETTLING_NANOSECONDS; true_nanoseconds() < until;) sched_yield();
  time_paused = true_nanoseconds() - stopped_at;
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
  turn_length = atoll(turn) * 1000;
  await_turn(true_nanoseconds());
}

/* The time without the pauses. If the turn is over, this returns in the next one. */
long long unpaused_nanoseconds(void) {
  if (!turn_length) return true_nanoseconds();
  pthread_mutex_lock(&lock);
  long long now = true_nanoseconds() - time_paused;
  if (now >= deadline) {
    dprintf(STDOUT_FILENO, "\036%stare paused 0\n", seal);
    await_turn(now);
  }
  pthread_mutex_unlock(&lock);
  return now;
}
