/* Preloaded into a tool that will not time less than a second or so. It makes the tool's clock run TARE_CLOCK_SPEED
 * times as fast, so that a short slice is long enough. It says so in the output, and the parser scales the rates back. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static long speed = 1;
static long long origin;

static long long nanoseconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static struct timeval from_microseconds(long long count) { return (struct timeval){count / 1000000, count % 1000000}; }

__attribute__((constructor)) static void begin(void) {
  const char *text = getenv("TARE_CLOCK_SPEED");
  speed = text && atol(text) > 0 ? atol(text) : 1;
  origin = nanoseconds_now();
  unsetenv("LD_PRELOAD");
  dprintf(STDERR_FILENO, "tare-clock: %ld times as fast\n", speed);
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  (void)zone;
  *time = from_microseconds((origin + (nanoseconds_now() - origin) * speed) / 1000);
  return 0;
}

unsigned alarm(unsigned seconds) {
  struct itimerval timer = {.it_value = from_microseconds(seconds * 1000000LL / speed)};
  setitimer(ITIMER_REAL, &timer, NULL);
  return 0;
}

int usleep(useconds_t microseconds) {
  long long nanoseconds = microseconds * 1000LL / speed;
  return nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}
