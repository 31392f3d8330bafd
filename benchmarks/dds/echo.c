/* With no arguments, sends each sample back. With COUNT KIB..., sends samples one at a time and prints the whole
 * round trip of each in microseconds, or "lost". With TARE_SHARED_MEMORY set, they must go through iceoryx. */
#include <string.h>

#include "link.h"

/* Seconds. A limit that cut off slow answers would make a slow platform look faster. */
#define PATIENCE(bytes) (2 + 3e-6 * (bytes))

/* The seconds until the same bytes came back, or 0. */
static double round_trip(dds_entity_t out, Inbox *in, unsigned char *data, unsigned size, double patience) {
  static unsigned number;
  data[0] = data[size - 1] = ++number;
  double start = now();
  publish(out, number, NULL, 0, data, size);
  while (receive(in, start + patience)) {
    double seconds = now() - start;
    if (in->sample.number != number) continue;
    if (in->sample.data._length != size || memcmp(in->sample.data._buffer, data, size))
      fputs("an answer came back changed\n", stderr), exit(1);
    return seconds;
  }
  return 0;
}

/* Cyclone tells machines apart by their network cards, so two containers need the same locator to share memory. */
static void enable_shared_memory(void) {
  const char *more = "<SharedMemory><Enable>true</Enable><Locator>2:0:0:0:0:0:0:0:0:0:0:0:0:0:0:1</Locator></SharedMemory>";
  const char *given = getenv("CYCLONEDDS_URI");
  char whole[strlen(given) + strlen(more) + 1];
  setenv("CYCLONEDDS_URI", strcat(strcpy(whole, given), more), 1);
}

/* By every card of this network namespace, loopback included. */
static double bytes_sent(void) {
  double total = 0, sent;
  char line[512];
  FILE *cards = fopen("/proc/net/dev", "r");
  if (!cards) perror("/proc/net/dev"), exit(1);
  while (fgets(line, sizeof line, cards))
    if (sscanf(line, "%*[^:]: %*s %*s %*s %*s %*s %*s %*s %*s %lf", &sent) == 1) total += sent;
  fclose(cards);
  return total;
}

int main(int argc, char **argv) {
  bool echoes = argc == 1, shares = getenv("TARE_SHARED_MEMORY");
  if (shares) enable_shared_memory();
  long given[argc];
  read_arguments(argc, argv, "dds-echo [COUNT KIB...]", 1000000, argc - 1, given);
  dds_entity_t participant = join(), out = endpoint(participant, echoes ? "pong" : "ping", true);
  Inbox in = inbox(participant, echoes ? "ping" : "pong");
  if (echoes) announce();
  while (echoes)
    if (receive(&in, now() + 3600)) MUST(dds_write(out, &in.sample));

  /* Discovery is over when an answer comes. Until then this is not ready, so the supervisor's limit applies. */
  while (!round_trip(out, &in, (unsigned char[1]){0}, 1, 0.05)) continue;
  announce();

  double sent_before = shares ? bytes_sent() : 0, payload = 0;
  for (int i = 1; i < argc - 1; i++) {
    unsigned size = given[i] * 1024;
    long count = given[i] > 64 ? given[0] * 64 / given[i] : given[0];
    count = count < 3 ? 3 : count;
    unsigned char *data = malloc(size);
    double *seconds = calloc(count, sizeof *seconds);
    for (unsigned at = 0; at < size; at++) data[at] = at * 2654435761u >> 24;
    /* The first of each size grows the buffers, and is not counted. */
    round_trip(out, &in, data, size, PATIENCE(size));
    for (long n = 0; n < count; n++) seconds[n] = round_trip(out, &in, data, size, PATIENCE(size));
    for (long n = 0; n < count; n++) {
      if (n % 500 == 0) printf("%strips %ld", n ? "\n" : "", given[i]);
      printf(seconds[n] ? " %.1f" : " lost", seconds[n] * 1e6);
    }
    puts(""), free(data), free(seconds);
    payload += (double)size * count;
  }
  /* Cyclone falls back to UDP without a word. */
  if (shares && bytes_sent() - sent_before > payload / 10)
    fflush(stdout), fputs("the samples went over the network, and not through shared memory\n", stderr), exit(1);
}
