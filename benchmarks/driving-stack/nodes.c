/* One process of the stand-in for Autoware. Usage: driving-nodes "FIRST COUNT CHAIN-LENGTH ALL-NODES LOAD MOST-NODES" "INDEX PERIOD WORK KIB"...
 *
 * Every node has a thread, a table that it builds when it starts, a writer and a reader. It sends its status ten times
 * a second, and reads that of the node before it. The first nodes are also stages of the sensor-to-control chain.
 * From SIGUSR1 on, each process also takes its nodes' share of LOAD percent of the machine's CPU time.
 * Of the nodes that are off the chain, only those among the stack's first MOST-NODES are started. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "link.h"

enum { TABLE = 1 << 17, LONGEST_CHAIN = 64, STATUS_BYTES = 1024 };
static const double STATUS_EVERY = 0.1;
static int chain_length;

typedef struct {
  uint64_t table[TABLE], state;
  dds_entity_t status, out;
  Inbox neighbour, in;
  /* The index is -1 off the chain. */
  int index, period, work, kib;
} Node;

/* Fixed work, so that a slower platform takes longer. */
static void compute(Node *node, long steps) {
  for (long step = 0; step < steps; step++) {
    node->state = node->state * 6364136223846793005u + 1442695040888963407u;
    node->table[step % TABLE] ^= node->state ^ node->table[node->state >> 47];
  }
}

/* A message carries three times for each stage so far: when it arrived, when work on it began, and when it left. */
static void pass_on(Node *node, unsigned number, double *stamps) {
  double *own = stamps + 3 * node->index;
  own[1] = now();
  compute(node, node->work * 1000L);
  own[2] = now();
  publish(node->out, number, stamps, 3 * node->index + 3, node->table, node->kib * 1024);
  if (node->index < chain_length - 1) return;
  printf("chain %u", number);
  /* The sensor's own work is not part of the chain. */
  for (int i = 2; i < 3 * chain_length; i++) printf(" %.6f", stamps[i]);
  puts("");
}

static void *spin(void *argument) {
  Node *node = argument;
  double stamps[3 * LONGEST_CHAIN] = {0}, status = now(), tick = node->period ? now() : INFINITY;
  bool sensor = node->index == 0, fresh = false;
  for (unsigned number = 0;;) {
    double until = fmin(status, tick);
    if (node->index <= 0) {
      usleep(fmax(0, until - now()) * 1e6);
    } else if (receive(&node->in, until)) {
      stamps[3 * node->index] = now();
      memcpy(stamps, node->in.sample.stamps._buffer, 3 * node->index * sizeof *stamps);
      number = node->in.sample.number, fresh = true;
    }
    bool due = now() >= tick;
    while (tick <= now()) tick += node->period / 1000.0;
    if (sensor && due) number++, fresh = true;
    if (fresh && (due || !node->period)) pass_on(node, number, stamps), fresh = false;
    if (now() >= status) {
      receive(&node->neighbour, 0);
      publish(node->status, number, NULL, 0, node->table, STATUS_BYTES);
      status = now() + STATUS_EVERY;
    }
  }
}

static double cpu_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

/* Ten times a second, it computes until the whole process has used this many CPUs. Time that it was denied is not made up. */
static void *take_load(void *cpus) {
  Node *node = calloc(1, sizeof *node);
  for (double used = cpu_seconds();;) {
    double until = now() + STATUS_EVERY, due = used + *(double *)cpus * STATUS_EVERY;
    while (cpu_seconds() < due && now() < until) compute(node, 10000);
    used = cpu_seconds();
    usleep(fmax(0, until - now()) * 1e6);
  }
}

static const char *topic(const char *kind, int number) {
  static char name[32];
  snprintf(name, sizeof name, "%s_%d", kind, number);
  return name;
}

int main(int argc, char **argv) {
  int first, count, all_nodes, most_nodes, received;
  double load;
  sigset_t awaited;
  sigemptyset(&awaited), sigaddset(&awaited, SIGUSR1), pthread_sigmask(SIG_BLOCK, &awaited, NULL);
  if (argc < 2 || sscanf(argv[1], "%d %d %d %d %lf %d", &first, &count, &chain_length, &all_nodes, &load, &most_nodes) < 6 || count < argc - 2 || chain_length > LONGEST_CHAIN)
    return fputs("usage: driving-nodes \"FIRST COUNT CHAIN-LENGTH ALL-NODES LOAD MOST-NODES\" \"INDEX PERIOD WORK KIB\"...\n", stderr), 2;
  int started = MIN(count, MAX(most_nodes - first, argc - 2));
  dds_entity_t participant = started ? join() : 0;
  for (int n = 0; n < started; n++) {
    Node *node = calloc(1, sizeof *node);
    node->index = -1;
    if (n < argc - 2) sscanf(argv[n + 2], "%d %d %d %d", &node->index, &node->period, &node->work, &node->kib);
    if (node->kib * 1024u > sizeof node->table) return fputs("a message is at most 1024 KiB\n", stderr), 2;
    compute(node, 8 * TABLE);
    node->status = endpoint(participant, topic("status", first + n + 1), true);
    node->neighbour = inbox(participant, topic("status", first + n));
    if (node->index >= 0) node->out = endpoint(participant, topic("chain", node->index), true);
    if (node->index > 0) node->in = inbox(participant, topic("chain", node->index - 1));
    pthread_t thread;
    if (pthread_create(&thread, NULL, spin, node)) return fputs("a node's thread did not start\n", stderr), 1;
  }
  announce();
  sigwait(&awaited, &received);
  double cpus = load / 100 * sysconf(_SC_NPROCESSORS_ONLN) * count / all_nodes;
  pthread_t thread;
  /* One thread can use at most one CPU. */
  for (int n = 0; n < ceil(cpus); n++) pthread_create(&thread, NULL, take_load, &cpus);
  pause();
}
