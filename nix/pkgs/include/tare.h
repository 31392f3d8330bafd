/* What Tare's own benchmark programs share. Each prints one JSON object, which ends with its proof. */
#pragma once
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

/* The arguments, all whole numbers from 1 to `most`. */
static inline void read_arguments(int argc, char **argv, const char *usage, long most, int count, long *values) {
  bool good = argc == count + 1;
  for (int i = 0; good && i < count; i++) {
    char *end;
    errno = 0;
    values[i] = strtol(argv[i + 1], &end, 10);
    good = !errno && !*end && values[i] >= 1 && values[i] <= most;
  }
  if (!good) {
    fprintf(stderr, "usage: %s, with whole numbers from 1 to %ld\n", usage, most);
    exit(2);
  }
}

/* Closes the object, and gives the exit status. */
static inline int conclude(bool correct, const char *proof) {
  printf("\"correct\": %s, \"proof\": \"%s\"}\n", correct ? "true" : "false", proof);
  return !correct;
}
