/* Preloaded into a tool that waits for long, or will not time less than a second or so. It makes the tool's clock run
 * TARE_CLOCK_SPEED times as fast, so that a slice can be short. It says so in the output, and the parser scales back. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000LL

/* In pauses.c. */
void begin_pauses(void);
long long unpaused_nanoseconds(void);

static int (*read_true_clock)(clockid_t, struct timespec *);
static long long speed, origin;

long long true_nanoseconds(void) {
  struct timespec time;
  read_true_clock(CLOCK_MONOTONIC, &time);
  return time.tv_sec * BILLION + time.tv_nsec;
}

/* Another library's constructor may ask for the time before this one has run. */
__attribute__((constructor)) static void begin(void) {
  if (speed) return;
  const char *text = getenv("TARE_CLOCK_SPEED");
  speed = text && atol(text) > 0 ? atol(text) : 1;
  read_true_clock = dlsym(RTLD_NEXT, "clock_gettime");
  origin = true_nanoseconds();
  begin_pauses();
  unsetenv("LD_PRELOAD");
  dprintf(STDERR_FILENO, "tare-clock: %lld times as fast\n", speed);
}

static long long fast_nanoseconds(void) {
  begin();
  return origin + (unpaused_nanoseconds() - origin) * speed;
}

static struct timespec to_timespec(long long nanoseconds) { return (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION}; }

static struct timeval to_timeval(long long nanoseconds) { return (struct timeval){nanoseconds / BILLION, nanoseconds % BILLION / 1000}; }

int clock_gettime(clockid_t clock, struct timespec *time) {
  begin();
  if (clock != CLOCK_MONOTONIC) return read_true_clock(clock, time);
  *time = to_timespec(fast_nanoseconds());
  return 0;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  (void)zone;
  *time = to_timeval(fast_nanoseconds());
  return 0;
}

unsigned alarm(unsigned seconds) {
  struct itimerval timer = {.it_value = to_timeval(seconds * BILLION / speed)};
  setitimer(ITIMER_REAL, &timer, NULL);
  return 0;
}

int usleep(useconds_t microseconds) {
  struct timespec time = to_timespec(microseconds * 1000LL / speed);
  return nanosleep(&time, NULL);
}
