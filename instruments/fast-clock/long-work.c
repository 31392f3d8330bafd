/* Takes the place of pauses.c for a tool whose first thread does all the work, and which times both long and short
 * pieces of it. A timer pauses it, but only once it has not read its clock for a while. So a short piece is never cut,
 * and finds its data in the CPU's caches as it does in a whole run.
 *
 * TARE_TURN and TARE_CPU are as in pauses.c. Only a direct turn has a timer, so through the agent the tool runs whole. */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000LL
#define SHORT_WORK_NANOSECONDS 200000000

/* In fast-clock.c and handover.c. */
long long true_nanoseconds(void);
void begin_handovers(long long length);
long long await_call(void);
void report_pause(void);
bool is_called_directly(void);

/* In nanoseconds. The last reading is by the tool's own clock. */
static atomic_llong time_paused, last_reading;
static timer_t timer;

static void ring_every(long long nanoseconds) {
  struct timespec period = {nanoseconds / BILLION, nanoseconds % BILLION};
  timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

static void let_others_work(void) {
  long long stopped_at = true_nanoseconds();
  ring_every(0);
  report_pause();
  long long length = await_call();
  ring_every(is_called_directly() ? length : 0);
  time_paused += true_nanoseconds() - stopped_at;
}

static void pause_long_work(int signal) {
  (void)signal;
  int error = errno;
  if (true_nanoseconds() - time_paused - last_reading > SHORT_WORK_NANOSECONDS) let_others_work();
  errno = error;
}

/* The time without the pauses. If one comes in the middle of the reading, the clock is read again. */
long long unpaused_nanoseconds(void) {
  for (;;) {
    long long paused = time_paused;
    long long now = true_nanoseconds() - paused;
    if (paused == time_paused) return last_reading = now;
  }
}

void begin_pauses(void) {
  const char *turn = getenv("TARE_TURN"), *cpu = getenv("TARE_CPU");
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN, ._sigev_un._tid = gettid()};
  if (!turn || timer_create(CLOCK_MONOTONIC, &event, &timer)) return;
  sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = pause_long_work, .sa_flags = SA_RESTART}, NULL);

  cpu_set_t allowed, chosen = {0};
  if (cpu && !sched_getaffinity(0, sizeof allowed, &allowed) && CPU_ISSET(atoi(cpu), &allowed)) {
    CPU_SET(atoi(cpu), &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
  }

  begin_handovers(atoll(turn) * 1000);
  unpaused_nanoseconds();
  /* The first turn ends at once, so that the runner can choose its way of calling before any work is done. */
  if (await_call()) let_others_work();
}
