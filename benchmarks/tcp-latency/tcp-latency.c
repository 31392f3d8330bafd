/* Usage: tcp-latency serve PORT, or tcp-latency ask ADDRESS PORT REQUESTS
 * Times each request to an echo server. The loop is closed: a slow answer delays the next request. */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <string.h>
#include <tare.h>
#include <unistd.h>

enum { SIZE = 64, WARM_UP = 100 };

static void set_option(int socket, int level, int name) { setsockopt(socket, level, name, &(int){1}, sizeof(int)); }

/* gVisor does not always know MSG_WAITALL. */
static bool receive(int connection, long *message) {
  for (ssize_t done = 0, length; done < SIZE; done += length)
    if ((length = recv(connection, (char *)message + done, SIZE - done, 0)) <= 0) return false;
  return true;
}

static bool transmit(int connection, long *message) { return send(connection, message, SIZE, MSG_NOSIGNAL) == SIZE; }

static void serve(struct sockaddr_in address) {
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  set_option(listener, SOL_SOCKET, SO_REUSEADDR);
  if (bind(listener, (void *)&address, sizeof address) || listen(listener, 8)) err(1, "listening");
  puts("listening");
  fflush(stdout);
  for (;;) {
    long message[SIZE / sizeof(long)];
    int connection = accept(listener, NULL, NULL);
    set_option(connection, IPPROTO_TCP, TCP_NODELAY);
    while (receive(connection, message) && transmit(connection, message)) continue;
    close(connection);
  }
}

static int ascending(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

/* Prints the sorted times as pairs of a time and a count. Times within 2% of each other share a pair. */
static void print_histogram(const double *times, long count) {
  printf("\"histogram\": [");
  for (long first = 0, end; first < count; first = end) {
    for (end = first; end < count && times[end] <= times[first] * 1.02;) end++;
    printf("%s[%.2f, %ld]", first ? ", " : "", times[(first + end - 1) / 2], end - first);
  }
  printf("], ");
}

static int ask(struct sockaddr_in address, long count) {
  int connection = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(connection, (void *)&address, sizeof address)) err(1, "connecting");
  set_option(connection, IPPROTO_TCP, TCP_NODELAY);
  double *times = malloc(count * sizeof *times);
  bool is_echoed = true;
  for (long number = -WARM_UP; number < count; number++) {
    long request[SIZE / sizeof(long)] = {number}, answer[SIZE / sizeof(long)];
    double started = now();
    if (!transmit(connection, request) || !receive(connection, answer)) errx(1, "the connection was closed");
    if (number >= 0) times[number] = (now() - started) * 1e6;
    is_echoed &= answer[0] == number;
  }
  qsort(times, count, sizeof *times, ascending);
  /* By nearest rank: the least time that this many thousandths of the requests do not exceed. */
  #define PERCENTILE(thousandths) times[(count * thousandths + 999) / 1000 - 1]
  printf("{\"microseconds\": {\"p50\": %.3f, \"p99\": %.3f, \"p999\": %.3f}, ", PERCENTILE(500), PERCENTILE(990), PERCENTILE(999));
  print_histogram(times, count);
  return conclude(is_echoed, "each answer carried the number of its request");
}

int main(int argc, char **argv) {
  const char *usage = "tcp-latency serve PORT, or tcp-latency ask ADDRESS PORT REQUESTS";
  long numbers[2];
  if (argc > 1 && !strcmp(argv[1], "serve")) {
    read_arguments(argc - 1, argv + 1, usage, 65535, 1, numbers);
    serve((struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(numbers[0])});
  }
  read_arguments(argc - 2, argv + 2, usage, 100000000, 2, numbers);
  return ask((struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(numbers[0]), .sin_addr.s_addr = inet_addr(argv[2])}, numbers[1]);
}
