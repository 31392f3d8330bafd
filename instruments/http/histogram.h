/* Counts times to three digits of microseconds, in a table of fixed size. */
#pragma once
#include <stdio.h>

/* One bucket for each microsecond up to a thousand, and then 900 for each power of ten. */
enum { EXACT = 1000, DECADE = 900, BUCKETS = EXACT + 6 * DECADE };

typedef struct {
  long counts[BUCKETS], total;
} Histogram;

static void count_time(Histogram *histogram, double seconds) {
  double value = seconds > 0 ? seconds * 1e6 : 0;
  int first = 0;
  for (; value + 0.5 >= EXACT; value /= 10) first += DECADE;
  int bucket = first + (int)(value + 0.5);
  histogram->counts[bucket < BUCKETS ? bucket : BUCKETS - 1]++;
  histogram->total++;
}

static long to_microseconds(int bucket) {
  long unit = 1;
  for (; bucket >= EXACT; bucket -= DECADE) unit *= 10;
  return bucket * unit;
}

static void print_histogram(const char *name, const Histogram *histogram) {
  for (int bucket = 0; bucket < BUCKETS; bucket++)
    if (histogram->counts[bucket]) printf("%s: %ld %ld\n", name, to_microseconds(bucket), histogram->counts[bucket]);
}
