/* A stand-in for RAMspeed/SMP. Each process has three blocks of its own, and all start each test together.
 * A test's rate is the bytes that all of them moved, over the time until the last has finished. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <tare.h>
#include <unistd.h>

enum { MOST_PROCESSES = 1024 };
typedef union {
  uint64_t integer;
  double real;
} Word;

static Word *a, *b, *c;
static size_t words;

#define TEST __attribute__((noipa)) static bool
#define EACH for (size_t i = 0; i < words; i++)

/* A reading test checks what it read. What a writing test wrote is checked by a later one, or at the end. */
TEST int_write(void) {
  EACH a[i].integer = 7;
  return true;
}
TEST int_read(void) {
  uint64_t sum = 0;
  EACH sum += a[i].integer;
  return sum == 7 * words;
}
TEST float_write(void) {
  EACH a[i].real = 2;
  return true;
}
TEST float_read(void) {
  /* Eight sums, or the time would be that of the additions. */
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
  for (const Word *w = a; w < a + words; w += 8) {
    s0 += w[0].real, s1 += w[1].real, s2 += w[2].real, s3 += w[3].real;
    s4 += w[4].real, s5 += w[5].real, s6 += w[6].real, s7 += w[7].real;
  }
  return s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7 == 2.0 * words;
}
TEST copy(void) {
  EACH c[i].real = a[i].real;
  return true;
}
TEST scale(void) {
  EACH b[i].real = 3 * c[i].real;
  return true;
}
TEST add(void) {
  EACH c[i].real = a[i].real + b[i].real;
  return true;
}
TEST triad(void) {
  EACH a[i].real = b[i].real + 3 * c[i].real;
  return true;
}

#define NAMED(test, blocks) {#test, test, blocks}
static const struct {
  const char *name;
  bool (*run)(void);
  int blocks;
} TESTS[] = {NAMED(int_write, 1), NAMED(int_read, 1), NAMED(float_write, 1), NAMED(float_read, 1),
             NAMED(copy, 2),      NAMED(scale, 2),    NAMED(add, 3),         NAMED(triad, 3)};
enum { COUNT = sizeof TESTS / sizeof *TESTS };

typedef struct {
  pthread_barrier_t barrier;
  double start[COUNT][MOST_PROCESSES], end[COUNT][MOST_PROCESSES];
} Shared;

static void *mapped(size_t size, int flags) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
  if (memory == MAP_FAILED) {
    perror("ramspeed");
    exit(3);
  }
  return memory;
}

static bool work(Shared *shared, int process, long passes) {
  /* Unevenly apart, so that the blocks do not compete for cache sets. Touched first, so that no fault is timed. */
  a = mapped((3 * words + 1024) * sizeof *a, MAP_PRIVATE), b = a + words + 168, c = b + words + 168;
  EACH a[i].integer = b[i].integer = c[i].integer = 1;
  bool right = true;
  for (int test = 0; test < COUNT; test++) {
    pthread_barrier_wait(&shared->barrier);
    shared->start[test][process] = now();
    for (long pass = 0; pass < passes; pass++) right &= TESTS[test].run();
    shared->end[test][process] = now();
  }
  pthread_barrier_wait(&shared->barrier);
  EACH right &= a[i].real == 30 && b[i].real == 6 && c[i].real == 8;
  return right;
}

int main(int argc, char **argv) {
  long given[3];
  read_arguments(argc, argv, "ramspeed PROCESSES BLOCK-MIB PASSES", 1000000, 3, given);
  long processes = given[0], passes = given[2];
  words = (given[1] << 20) / sizeof(Word);
  if (processes > MOST_PROCESSES) return fprintf(stderr, "ramspeed: at most %d processes\n", MOST_PROCESSES), 2;

  Shared *shared = mapped(sizeof *shared, MAP_SHARED);
  pthread_barrierattr_t attributes;
  pthread_barrierattr_init(&attributes);
  pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&shared->barrier, &attributes, processes);
  for (int process = 0; process < processes; process++) {
    pid_t child = fork();
    if (child < 0) return perror("ramspeed"), 1;
    /* They end with this process, or they would wait for each other for ever. */
    if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL), _exit(!work(shared, process, passes));
  }

  long right = 0;
  for (int status; wait(&status) > 0; right += status == 0)
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
      return fputs("ramspeed: a process died, perhaps for want of memory\n", stderr), 1;

  printf("{\"rates\": {");
  for (int test = 0; test < COUNT; test++) {
    double start = INFINITY, end = 0, bytes = 1.0 * TESTS[test].blocks * words * sizeof(Word) * passes * processes;
    for (int p = 0; p < processes; p++) start = fmin(start, shared->start[test][p]), end = fmax(end, shared->end[test][p]);
    printf("%s\"%s\": %.3f", test ? ", " : "", TESTS[test].name, bytes / 1e6 / (end - start));
  }
  char proof[100];
  snprintf(proof, sizeof proof, "%ld of %ld processes found every word right, in blocks of %ld MiB", right, processes, given[1]);
  printf("}, ");
  return conclude(right == processes, proof);
}
