/* Watches the work that a tool has queued in the kernel: asynchronous I/O, and data on a TCP connection. If the tool
 * paused before that was done, the work would go on in another platform's turn, and be on the wrong clock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/sockios.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MOST_CONTEXTS 64
#define RING_MAGIC 0xa10a10a1
#define POLLING_NANOSECONDS 10000
#define SENDING_NANOSECONDS 500000

/* In fast-clock.c. */
long long true_nanoseconds(void);

/* A context of asynchronous I/O is the address of this. With each completion, Linux moves `tail` on by one. */
struct ring {
  unsigned id, size, head;
  atomic_uint tail;
  unsigned magic;
};

/* Each thread has one context at most. A ring is read only under the lock, so that none goes away meanwhile. */
static struct context {
  struct ring *ring;
  atomic_long submitted;
} contexts[MOST_CONTEXTS];
static _Thread_local struct context *own;
static int context_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A thread that read its clock just before a pause is still on its way to submit a request, and waits here. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
/* The tool's last connection, which for iperf3 is the one with the data. */
static int connection = -1;
/* The tool has a queue that cannot be seen into, as under gVisor. It then never pauses. */
static atomic_bool is_hidden;

/* Threads that wake together after a pause often land on one CPU, and a turn is over before the kernel parts them.
 * So with TARE_CPU_SHARES=N, each thread that submits requests keeps to its own share: every Nth of the CPUs. */
static void keep_to_share_of_cpus(int thread) {
  const char *text = getenv("TARE_CPU_SHARES");
  int shares = text && getenv("TARE_TURN") ? atoi(text) : 0;
  cpu_set_t cpus;
  if (shares < 2 || sched_getaffinity(0, sizeof cpus, &cpus) || CPU_COUNT(&cpus) < shares) return;
  for (int cpu = 0, place = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &cpus) && place++ % shares != thread % shares) CPU_CLR(cpu, &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
}

static void watch(struct ring *ring) {
  pthread_mutex_lock(&lock);
  if (own || context_count == MOST_CONTEXTS || ring->magic != RING_MAGIC) is_hidden = true;
  else (own = &contexts[context_count++])->ring = ring;
  pthread_mutex_unlock(&lock);
  if (!is_hidden) keep_to_share_of_cpus(own - contexts);
}

/* libaio's functions return the negative of the error. */
int io_submit(struct ring *ring, long count, void *requests) {
  if (!is_hidden && (!own || own->ring != ring)) watch(ring);
  pthread_rwlock_rdlock(&gate);
  long taken = syscall(SYS_io_submit, ring, count, requests);
  if (taken < 0) taken = -errno;
  else if (own && own->ring == ring) own->submitted += taken;
  pthread_rwlock_unlock(&gate);
  return taken;
}

int io_destroy(struct ring *ring) {
  pthread_mutex_lock(&lock);
  for (int place = 0; place < context_count; place++)
    if (contexts[place].ring == ring) contexts[place].ring = NULL;
  pthread_mutex_unlock(&lock);
  return syscall(SYS_io_destroy, ring) ? -errno : 0;
}

int connect(int descriptor, __CONST_SOCKADDR_ARG address, socklen_t length) {
  int family = address.__sockaddr__->sa_family, unsent;
  if (family == AF_INET || family == AF_INET6) {
    connection = descriptor;
    /* gVisor's count of the queue is always 0, but it refuses this request, as Linux does for all but TCP. */
    if (ioctl(descriptor, SIOCOUTQNSD, &unsent)) is_hidden = true;
  }
  return ((__typeof__(connect) *)dlsym(RTLD_NEXT, "connect"))(descriptor, address, length);
}

static bool is_sending(void) {
  int unacknowledged;
  return connection >= 0 && !ioctl(connection, SIOCOUTQ, &unacknowledged) && unacknowledged;
}

static bool has_requests_in_flight(void) {
  bool has_any = false;
  pthread_mutex_lock(&lock);
  for (struct context *each = contexts; each < contexts + context_count; each++)
    has_any |= each->ring && each->submitted % each->ring->size != each->ring->tail;
  pthread_mutex_unlock(&lock);
  return has_any;
}

/* Waits for the queues to empty, and returns whether they did. A long queue of data is not waited for: through
 * slirp4netns, a connection that is drained and filled again stalls far more often than a steady one.
 * Once they have emptied, no request can be submitted until reopen_queues. */
bool settle_queues(void) {
  static const struct timespec moment = {.tv_nsec = POLLING_NANOSECONDS};
  if (is_hidden) return false;
  for (long long until = true_nanoseconds() + SENDING_NANOSECONDS; is_sending(); nanosleep(&moment, NULL))
    if (true_nanoseconds() > until) return false;
  pthread_rwlock_wrlock(&gate);
  while (has_requests_in_flight()) nanosleep(&moment, NULL);
  return true;
}

void reopen_queues(void) { pthread_rwlock_unlock(&gate); }
