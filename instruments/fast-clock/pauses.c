/* Pauses a tool as it reads its clock, so that platforms can take turns within one run of it. The tool itself notes
 * when it stops and goes on, so no part of handing the turn over is on its clock, and a slow call is on it in full.
 * The tool must be one process, and each thread that works must read the clock often.
 *
 * TARE_TURN is a turn's length in microseconds. TARE_CPU, if it is set, is the CPU to run on.
 * With TARE_PAUSE_AFTER_SYNC, a turn ends after each call of sync and nowhere else, however long it takes.
 * With TARE_UNTIMED_FLUSHES, the clock leaves out the disk's flushes in sync, whether or not the tool takes turns.
 * With TARE_PAUSE_BY_TIMER, a signal also ends a direct turn. That is for one thread, not the first, that only computes.
 * With TARE_TOUCH_PAGES, the tool also takes turns at getting the pages of its buffers. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000LL

/* In fast-clock.c, handover.c, queues.c and flushes.c. */
long long true_nanoseconds(void);
void begin_handovers(long long length);
long long await_call(void);
void report_pause(void);
bool is_called_directly(void);
bool settle_queues(void);
void reopen_queues(void);
long long sync_with_untimed_flushes(long long worked);

/* In nanoseconds. The deadline is the end of this turn, by the tool's clock. A turn has no length once the runner has gone. */
static long long turn_length;
static atomic_llong time_paused, deadline;
/* When the tool began or last synced, by its own clock. */
static long long synced_at;
static bool takes_turns, waits_for_sync, has_untimed_flushes, wants_timer, touches_pages;
/* The thread that pauses holds this, and the others wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_timer;
static timer_t timer;

/* The timer rings again and again, since a ring is lost if it comes while the thread has the lock. 0 stops it. */
static void set_timer(long long nanoseconds) {
  struct timespec time = {nanoseconds / BILLION, nanoseconds % BILLION};
  if (has_timer) timer_settime(timer, 0, &(struct itimerspec){.it_value = time, .it_interval = time}, NULL);
}

static void await_turn(long long stopped_at) {
  turn_length = await_call();
  set_timer(is_called_directly() ? turn_length : 0);
  time_paused = true_nanoseconds() - stopped_at;
  deadline = turn_length && !waits_for_sync ? stopped_at + turn_length : LLONG_MAX;
}

static void end_turn(void) {
  /* A tool whose queues are still at work has the next turn too. */
  if (!settle_queues()) {
    deadline = true_nanoseconds() - time_paused + turn_length;
    return;
  }
  long long stopped_at = true_nanoseconds() - time_paused;
  set_timer(0);
  report_pause();
  await_turn(stopped_at);
  reopen_queues();
}

static void end_turn_by_timer(int signal) {
  (void)signal;
  int error = errno;
  if (!pthread_mutex_trylock(&lock)) {
    if (turn_length) end_turn();
    pthread_mutex_unlock(&lock);
  }
  errno = error;
}

static void make_timer(void) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN, ._sigev_un._tid = gettid()};
  sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = end_turn_by_timer, .sa_flags = SA_RESTART}, NULL);
  wants_timer = false;
  has_timer = !timer_create(CLOCK_MONOTONIC, &event, &timer);
  set_timer(turn_length);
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
  has_untimed_flushes = getenv("TARE_UNTIMED_FLUSHES");
  synced_at = true_nanoseconds();
  if (!(takes_turns = turn)) return;
  if (cpu) keep_to_cpu(atoi(cpu));
  waits_for_sync = getenv("TARE_PAUSE_AFTER_SYNC");
  wants_timer = getenv("TARE_PAUSE_BY_TIMER");
  touches_pages = getenv("TARE_TOUCH_PAGES");
  begin_handovers(atoll(turn) * 1000);
  await_turn(true_nanoseconds());
  /* The first turn ends at once, so that the runner can choose its way of calling before any work is done. */
  if (turn_length) end_turn();
}

/* This writes out every platform's files, so no other may be in the middle of writing its own. */
void sync(void) {
  if (has_untimed_flushes) {
    time_paused += sync_with_untimed_flushes(true_nanoseconds() - time_paused - synced_at);
    synced_at = true_nanoseconds() - time_paused;
  } else {
    syscall(SYS_sync);
  }
  if (waits_for_sync && turn_length) deadline = 0;
}

/* The time without the pauses. If the turn is over, this returns in the next one. */
long long unpaused_nanoseconds(void) {
  if (!takes_turns) return true_nanoseconds() - time_paused;
  if (wants_timer && is_called_directly() && gettid() != getpid()) make_timer();
  /* Within a turn no thread waits for another. If a pause comes between these lines, they do not count. */
  long long end = deadline;
  long long paused = time_paused;
  long long now = true_nanoseconds() - paused;
  if (now < end && paused == time_paused) return now;
  pthread_mutex_lock(&lock);
  if (true_nanoseconds() - time_paused >= deadline) end_turn();
  now = true_nanoseconds() - time_paused;
  pthread_mutex_unlock(&lock);
  return now;
}

/* The kernel hands out its scattered pages first, and they are slower to write to. In turns, every platform gets its share. */
int posix_memalign(void **block, size_t alignment, size_t size) {
  int (*allocate)(void **, size_t, size_t) = dlsym(RTLD_NEXT, "posix_memalign");
  int error = allocate(block, alignment, size);
  for (size_t offset = 0; touches_pages && !error && offset < size; offset += getpagesize()) {
    ((volatile char *)*block)[offset] = 0;
    unpaused_nanoseconds();
  }
  return error;
}
